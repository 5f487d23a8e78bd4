package tuning

import (
	"runtime"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
)

func TestTheUsersGOMAXPROCSIsKept(t *testing.T) {
	defer runtime.SetDefaultGOMAXPROCS()
	for variable, want := range map[string]int{"": 1, "37": 37} {
		t.Setenv("GOMAXPROCS", variable)
		h.Fake(t, "GOMAXPROCS="+variable, func(t *testing.T) {
			runtime.GOMAXPROCS(37)
			undo := UseOneProcessor()
			time.Sleep(time.Second)
			h.Equal(t, "after launch", runtime.GOMAXPROCS(0), want)
			if undo(); variable != "" {
				h.Equal(t, "under load", runtime.GOMAXPROCS(0), want)
			}
		})
	}
}
