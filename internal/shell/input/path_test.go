package input

import (
	"testing"
	"time"
)

func TestRoutePath(t *testing.T) {
	for _, c := range []struct{ typed, bashFolder, want string }{
		{"node", "", "/node"},
		{"/node", `C:\Git`, "/node"},
		{"search/sessions?q=http://x", "", "/search/sessions?q=http://x"},
		{"C:/Program Files/Git/inbox/summary", "", "/inbox/summary"},
		{"C:/Program Files/Git/search/sessions?q=/Git/", `C:\Program Files\Git`, "/search/sessions?q=/Git/"},
		{"D:/scoop/apps/git/2.50/node", `D:\scoop\apps\git\2.50\bin`, "/node"},
		{"C:/msys64/node", "", "/node"},
		{"D:/somewhere/node", "", ""},
		{"https://example.test/node", "", ""},
		{"", "", ""},
	} {
		if got, err := RoutePath(c.typed, c.bashFolder); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q: got %q, %v; want %q", c.typed, got, err, c.want)
		}
	}
}

func TestLength(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30": 30 * time.Second, "0.5": time.Second / 2, "0": 0, "500ms": time.Second / 2, "1H30M": 90 * time.Minute, "2 min": 2 * time.Minute, "90d": 90 * day,
	} {
		if got, err := Length(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-5", "-5s", "soon", "inf", "1,5s", "1e3"} {
		if got, err := Length(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
