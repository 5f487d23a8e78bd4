package doctor

import (
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/shell/ui"
)

// Status is how a check came out.
type Status string

// The statuses. Only Fail makes the run fail.
const (
	Fail Status = "fail"
	Note Status = "note"
	Skip Status = "skip"
	OK   Status = "ok"
)

// Check is one line of the report.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is the outcome of a run.
type Report struct {
	OK      bool   `json:"ok"`
	Verdict string `json:"verdict"`
	// Checks has what is wrong first.
	Checks []Check `json:"checks"`
	// Failure is the cause of the first check that failed.
	Failure error `json:"-"`
}

func (r *Report) failures() (count int) {
	for _, check := range r.Checks {
		if check.Status == Fail {
			count++
		}
	}
	return count
}

// conclude sorts the checks and words the verdict. working is the number of entries that reach their node.
func (r *Report) conclude(working int) {
	order := []Status{Fail, Note, Skip, OK}
	slices.SortStableFunc(r.Checks, func(a, b Check) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	failed := r.failures()
	r.OK = failed == 0
	switch {
	case failed == 1:
		r.Verdict = fmt.Sprintf("1 check failed: %s. Its fix is at the top.", r.Checks[0].Name)
	case failed > 1:
		r.Verdict = fmt.Sprintf("%d checks failed. Start with the first, at the top: %s.", failed, r.Checks[0].Name)
	case working == 0:
		r.Verdict = "The shell reaches the node, but no client has an entry that was seen to connect."
	case working == 1:
		r.Verdict = "Nothing failed: the shell and 1 client entry connect."
	default:
		r.Verdict = fmt.Sprintf("Nothing failed: the shell and %d client entries connect.", working)
	}
}

// Show writes the report for people.
func (r *Report) Show(out ui.Screen) {
	style := map[Status]ui.Style{OK: ui.Green, Note: ui.Yellow, Fail: ui.Red, Skip: ui.Dim}
	for _, check := range r.Checks {
		out.Paintf(style[check.Status], "%-4s", check.Status)
		out.Printf("  %s: %s\n", ui.OneLine(check.Name), ui.OneLine(check.Detail))
		if check.Fix != "" {
			out.Printf("      fix: %s\n", strings.ReplaceAll(check.Fix, "\n", "\n           "))
		}
	}
	out.Printf("\n")
	out.Paintf(ui.Bold, "%s", ui.OneLine(r.Verdict))
	out.Printf("\n")
}
