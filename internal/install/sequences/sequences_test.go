package sequences

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clarkcant/cmd"
)

var (
	seeds     = flag.Uint64("seeds", 6, "the number of sequences")
	firstSeed = flag.Uint64("from", 0, "the first seed")
	program   = flag.String("program", "clarkcant", "the program to try, in place of this source's")
)

const stepsInASequence = 30

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"clarkcant": func() { os.Exit(cmd.Main()) }})
}

func TestSequences(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := newHome(t, seed)
			defer h.showHistoryIfFailed()
			// With a url in config.toml from the start, nothing goes to the default address.
			h.take([]step{h.editConfig()})
			for range stepsInASequence {
				h.take(h.nextSteps())
			}
		})
	}
}

// Random steps come upon these two orders only now and then.

func TestATokenFileThatMovesWithConfigFile(t *testing.T) {
	h := newHome(t, 0)
	defer h.showHistoryIfFailed()
	a, c := h.nodes[0], h.nodes[2]
	h.take([]step{h.configure(a, tokenFileLine)})
	h.take([]step{installCursor(a, "--header", a.teamHeader())})
	h.take([]step{h.configure(c, tokenFileLine)})
}

func TestANodeThatIsReplacedUnderAnEntry(t *testing.T) {
	h := newHome(t, 0)
	defer h.showHistoryIfFailed()
	a, b, c := h.nodes[0], h.nodes[1], h.nodes[2]
	h.take([]step{h.configure(c, tokenFileLine)})
	h.take([]step{installCursor(a, "--url", a.server.URL, "--header", a.teamHeader(), "--token-file", h.tokenFile(a))})
	replace := append([]string{"node", "add", h.storedNames()[0], b.server.URL, "--replace"}, h.credentials(b)...)
	h.take([]step{{args: replace, about: everyEntry, target: b, mustSucceed: true}})
}

func installCursor(target *node, flags ...string) step {
	return step{args: append([]string{"install", "cursor"}, flags...), about: everyEntry, target: target, mustSucceed: true}
}

func (h *home) showHistoryIfFailed() {
	if !h.Failed() {
		return
	}
	steps := strings.ReplaceAll(strings.Join(h.history, "\n"), h.dir, "~")
	h.Log("the steps were:\n" + h.withoutPorts(steps))
}

func (h *home) broken(format string, args ...any) {
	h.Helper()
	h.Errorf("after step %d: %s", len(h.history), fmt.Sprintf(format, args...))
}

// take runs the steps' commands at the same time, and then checks the rules.
func (h *home) take(steps []step) {
	filesBefore, before := h.files(), h.entries
	outcomes := h.runAtOnce(steps)
	h.entries = h.tryEntries()

	for _, n := range h.nodes {
		if _, strays := n.received(); strays != nil {
			h.Fatalf("after step %d: %v received %s", len(h.history), n, strays[0])
		}
	}
	ids := map[entryID]entry{}
	maps.Copy(ids, before)
	maps.Copy(ids, h.entries)
	for id := range ids {
		h.checkEntry(id, before, steps, outcomes)
	}
	if len(steps) == 1 {
		h.checkCommand(steps[0], outcomes[0], filesBefore, before)
	}
}

func (h *home) runAtOnce(steps []step) []outcome {
	outcomes := make([]outcome, len(steps))
	var runs sync.WaitGroup
	for i, s := range steps {
		if s.args != nil {
			runs.Go(func() { outcomes[i] = h.run(*program, s.args, h.variables, "") })
		}
	}
	runs.Wait()

	var lines []string
	for i, s := range steps {
		line := s.what + strings.Join(s.args, " ")
		if outcomes[i].failed {
			line += fmt.Sprintf(" (failed: %q)", outcomes[i].stderr)
		} else if slices.Contains(s.args, "--print") {
			h.pasted = outcomes[i].stdout
		}
		lines = append(lines, line)
	}
	h.history = append(h.history, fmt.Sprintf("%d. %s", len(h.history)+1, strings.Join(lines, " & ")))
	return outcomes
}

func (h *home) checkEntry(id entryID, before map[entryID]entry, steps []step, outcomes []outcome) {
	old, existed := before[id]
	now, exists := h.entries[id]
	// causes are the steps that succeeded and were about this entry.
	var causes []step
	for i, s := range steps {
		isAbout := existed && s.about(id, old) || exists && s.about(id, now)
		// A command on several entries fails if it does for any of them.
		partlyDone := s.upgrades != nil && !slices.Equal(old.Args, now.Args)
		if isAbout && (!outcomes[i].failed || partlyDone) {
			causes = append(causes, s)
		}
	}

	switch {
	case len(causes) == 0:
		if existed != exists {
			h.broken("%v came or went", id)
		}
		if old.works() && !now.works() {
			h.broken("%v no longer works", id)
		}
		h.checkSameNode(id, old, now)
		h.checkNoMoreTools(id, old, now)
	case len(steps) > 1:
		// Their order is not known, and one may have changed the node that another then used.
	case causes[0].breaks:
		h.checkSameNode(id, old, now)
	default:
		h.checkResult(id, causes[0], old, now)
	}
}

func (h *home) checkResult(id entryID, s step, old, now entry) {
	if !now.works() {
		h.broken("%v does not work", id)
	}
	if s.target != nil && now.reaches != s.target {
		h.broken("%v reaches %v, not %v", id, now.reaches, s.target)
	}
	if s.target == nil && !s.moves {
		h.checkSameNode(id, old, now)
	}
	if !s.widens {
		h.checkNoMoreTools(id, old, now)
	}
}

func (h *home) checkSameNode(id entryID, old, now entry) {
	bothReach := old.reaches != nil && now.reaches != nil
	if bothReach && old.reaches != now.reaches {
		h.broken("%v moved from %v to %v", id, old.reaches, now.reaches)
	}
}

func (h *home) checkNoMoreTools(id entryID, old, now entry) {
	for _, tool := range now.tools {
		if old.works() && !slices.Contains(old.tools, tool) {
			h.broken("%v gained %s", id, tool)
		}
	}
}

// checkCommand checks a command that ran alone.
func (h *home) checkCommand(s step, out outcome, filesBefore map[string]string, before map[entryID]entry) {
	if secret := secretPattern.FindString(out.stdout + out.stderr); secret != "" {
		h.broken("it showed %s", secret)
	}
	if out.failed && s.mustSucceed {
		h.broken("it failed, though it had all that it needs")
	}
	switch {
	case s.upgrades != nil:
		h.checkUpgrades(s, out, before)
	case out.failed && !maps.Equal(filesBefore, h.files()):
		h.broken("it failed, but changed a file")
	}
}

// checkUpgrades allows a command on several entries to fail for some of them.
func (h *home) checkUpgrades(s step, out outcome, before map[entryID]entry) {
	for id, now := range h.entries {
		if !s.upgrades(id) || now.works() {
			continue
		}
		if !out.failed {
			h.broken("%v does not work", id)
		}
		if !slices.Equal(now.Args, before[id].Args) {
			h.broken("%v was changed, but does not work", id)
		}
	}
}
