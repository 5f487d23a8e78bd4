package conversation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

func TestStatus(t *testing.T) {
	sent := time.Unix(2e9, 0)
	ended := sent.Add(time.Second)
	end := func(response Response, err error) func(*facts) {
		return func(f *facts) {
			f.request = request{sentAt: sent, endedAt: ended, readsBefore: 1, response: response, err: err}
		}
	}
	read := func(after time.Duration) func(*facts) {
		return func(f *facts) { f.evidence.read, f.evidence.readAt = 2, ended.Add(after) }
	}
	refused := func(at time.Time, own bool) func(*facts) {
		return func(f *facts) { f.evidence.refusedAt, f.evidence.nodeWasOff = at, own }
	}
	words := map[string]func(*facts){
		"lost":       end(Response{}, &rpc.Fault{Code: rpc.OutcomeUnknown}),
		"threw":      end(Response{}, &rpc.Fault{Code: rpc.OutcomeUnknown, NodeCode: "INTERNAL_ERROR"}),
		"refused":    end(Response{}, &rpc.Fault{Code: rpc.Refused}),
		"complete":   end(Response{Resolution: "model", Complete: true}, nil),
		"partial":    end(Response{Resolution: "model"}, nil),
		"ok":         end(Response{}, nil),
		"steered":    end(Response{Resolution: "steered", Complete: true}, nil),
		"background": end(Response{Resolution: "background", Complete: true}, nil),
		"accepted":   end(Response{Resolution: "accepted"}, nil),

		"read": read(0), "read4s": read(4 * time.Second), "read5s": read(5 * time.Second), "readDayLater": read(24 * time.Hour),
		"down": refused(ended, true), "tunnel": refused(ended, false), "downBefore": refused(sent.Add(-time.Second), true),
		"idle":               func(f *facts) { f.evidence.idleAt = ended },
		"idleBefore":         func(f *facts) { f.evidence.idleAt = sent },
		"noLog":              func(f *facts) { f.evidence.unreadable = ErrNoLog },
		"badToken":           func(f *facts) { f.evidence.unreadable = &rpc.Fault{Code: rpc.BadToken} },
		"unsent":             func(f *facts) { f.request.sentAt = time.Time{} },
		"working":            func(f *facts) { f.request.working = true },
		"overtakenWhileOpen": func(f *facts) { f.request.settledBefore = f.log.settled },
		"skipped":            func(f *facts) { f.log.skipped = f.log.End },
		"tooLarge":           func(f *facts) { f.log.tooLarge = f.log.End },

		"answer":  func(f *facts) { f.message = Message{Text: "{}", Question: "q"} },
		"files":   func(f *facts) { f.message.Attachments = []string{"a"} },
		"after2":  func(f *facts) { f.before = 2 },
		"after1":  func(f *facts) { f.before = 1 },
		"adopted": func(f *facts) { f.adopted = true },
	}
	causes := map[error]string{ErrNeverArrived: "never arrived", ErrNodeWentDown: "went down", ErrNotRunning: "not running", ErrUnreadable: "unreadable"}

	// The request is open unless the facts say otherwise. A state is followed by its reply's positions.
	for _, c := range []struct{ name, log, facts, want string }{
		{"on its way", "", "", "running"},
		{"refused", "ours@1 reply@1", "refused", "not sent"},
		{"the request brings the reply", "", "complete", "replied"},
		{"the log is quicker", "ours@1 reply@1", "", "replied [2]"},
		{"stopped", "ours@1 stopped@1", "lost read", "stopped [2]"},
		{"failed", "ours@1 failed@1", "lost read", "failed [2]"},
		{"a task", "ours@1 task@1 text@2", "lost read", "deferred [2]"},
		{"a model's reply that names a task", "ours@1 taskReply@1", "lost read", "replied [2]"},
		{"a task that cannot start", "ours@1 parked@1", "lost read", "failed [2]"},
		{"background work has no reply", "text@2", "background read", "deferred"},
		{"a host's message is not the reply", "ours@1 text@2", "lost read", "running"},
		{"nor is an older reply to the same words", "ours@1 reply@1", "after2 lost read", "running"},
		{"nor the reply to the person's same words", "twin@1 reply@1", "lost read", "running"},
		{"nor that to other words which hold [redacted]", "redacted@1 reply@1", "lost read", "running"},
		{"other stamps", "ours@1 reply@2", "lost read", "replied [2] inferred"},
		{"from before a restart", "mcp@1 reply@1", "adopted lost read", "replied [2]"},

		{"age is no evidence", "ours@1", "lost readDayLater", "running"},
		{"it may still arrive", "", "lost read4s", "running"},
		{"it never arrived", "", "lost read5s", "lost: never arrived"},
		{"an open request may still deliver it", "", "readDayLater", "running"},
		{"the node went down", "ours@1", "lost read down", "lost: went down"},
		{"before it arrived", "", "lost read down", "lost: never arrived"},
		{"but had stored the reply", "ours@1 reply@1", "lost read down", "replied [2]"},
		{"an earlier outage", "ours@1", "lost read downBefore", "running"},
		{"the port may be a tunnel's", "ours@1", "lost read tunnel", "running, may have restarted"},
		{"a stop found nothing", "ours@1", "read idle", "lost: not running"},
		{"before the message was sent", "", "unsent read idle down", "running"},
		{"an earlier stop did", "ours@1", "read idleBefore", "running"},
		{"a later turn has its reply", "ours@1 user@2 reply@2", "lost read", "lost: not running"},
		{"that shows nothing while our request is open", "ours@1 user@2 reply@2", "read", "running"},
		{"nor does it if it came by then", "ours@1 user@2 reply@2", "lost overtakenWhileOpen read", "running"},
		{"an earlier turn has", "user@1 ours@2 reply@1", "after1 lost read", "running queued"},
		{"a late reply needs no undoing", "ours@1 user@2 reply@2 reply@1", "lost read", "replied [4]"},
		{"the reply may be in what is too large to read", "ours@1", "lost read5s tooLarge", "failed: unreadable"},
		{"a backlog after a loss changes nothing", "ours@1", "lost read down skipped", "lost: went down"},

		{"the node threw, and the log is yet to be read", "ours@1", "threw", "running"},
		{"the node threw", "ours@1", "threw read", "failed"},
		{"and the log cannot be read", "ours@1", "threw badToken", "failed"},
		{"after storing the reply", "ours@1 reply@1", "threw read", "replied [2]"},
		{"the log has more to tell", "", "partial", "running"},
		{"but there is no log", "", "partial noLog", "replied"},
		{"lost, with no log", "", "lost noLog", "failed"},
		{"lost, with a token that may be mended", "ours@1", "lost badToken", "running"},
		{"a host command", "text@1 text@2", "accepted read", "replied [1]"},
		{"whose answer is yet to be read", "text@1", "accepted", "running"},
		{"is not taken for later words", "text@1 ours@2 reply@2", "accepted read", "replied [1]"},

		{"steered", "mcp@1 ours@2", "after1 steered read", "deferred steered"},
		{"steered, and answered", "mcp@1 ours@2 reply@1", "after1 steered read", "replied [3] steered"},
		{"steered after waiting", "user@1 mcp@2 ours@3 reply@1 reply@2", "after2 steered read", "replied [5] steered"},
		{"steered into a turn that no model ran", "user@1 mcp@2 ours@3 reply@1 task@2", "after2 steered read", "deferred [5] steered"},
		{"steered into a turn whose message was not read", "ours@2 reply@1", "steered read", "replied [2] inferred steered"},
		{"steered into a turn that crashed", "mcp@1 ours@2 mcp@3 reply@3", "after1 steered read", "lost: not running steered"},
		{"steered, and the request lost", "mcp@1 ours@2 reply@1", "after1 lost read", "replied [3] inferred steered"},
		{"files are never steered", "mcp@1 ours@2 reply@1", "files after1 lost read", "running queued"},
		{"nor is what cut the other off", "mcp@1 ours@2 stopped@1", "after1 lost read", "running queued"},
		{"steered, and the request silent", "mcp@1 ours@2 reply@1", "after1 read", "replied [3] inferred steered"},
		{"its stream has shown a turn of its own", "mcp@1 ours@2 reply@1", "after1 lost working read", "running queued"},
		{"an answer waits for a turn of its own", "mcp@1 record@2 mcp@2 reply@1", "answer after1 lost read", "running queued"},

		{"an answer", "record@1 mcp@1 reply@1", "answer ok read", "replied [3]"},
		{"a read that failed concludes nothing", "", "answer ok", "running"},
		{"an answer that joined a turn", "mcp@1 record@2 mcp@2", "answer after1 ok read", "deferred steered"},
		{"the person answered in our place", "record@1 user@1 reply@1", "answer lost read5s", "lost: never arrived"},
	} {
		f := facts{message: Message{Text: "hi"}, origin: "mcp", request: request{sentAt: sent}, log: logOf(c.log, 0), evidence: evidence{read: 1}}
		for word := range strings.FieldsSeq(c.facts) {
			words[word](&f)
		}
		s := f.status()
		got := []string{"running", "deferred", "replied", "stopped", "failed", "not sent", "lost"}[s.State]
		for _, part := range []struct {
			shown bool
			text  string
		}{
			{causes[s.Err] != "", ": " + causes[s.Err]}, {s.ReplyAt != nil, fmt.Sprint(" ", s.ReplyAt)}, {s.Inferred, " inferred"},
			{s.Steered, " steered"}, {s.Queued, " queued"}, {s.MayHaveRestarted, ", may have restarted"},
		} {
			if part.shown {
				got += part.text
			}
		}
		h.Equal(t, c.name, got, c.want)
	}
}

func TestWhatIsLasting(t *testing.T) {
	for name, c := range map[string]struct {
		fault rpc.Fault
		want  bool
	}{
		"a node that is off":    {rpc.Fault{Code: rpc.NotSent}, false},
		"a refused certificate": {rpc.Fault{Code: rpc.NotSent, Lasting: true}, true},
		"a 502":                 {rpc.Fault{Code: rpc.Refused, Status: 502}, false},
		"a rate limit":          {rpc.Fault{Code: rpc.Refused, Status: 429}, false},
		"a refused token":       {rpc.Fault{Code: rpc.BadToken, Status: 401}, true},
		"too large a page":      {rpc.Fault{Code: rpc.Unusable, TooLarge: true}, true},
		"a cut":                 {rpc.Fault{Code: rpc.OutcomeUnknown}, false},
		"a 404":                 {rpc.Fault{Code: rpc.Refused, Status: 404}, true},
	} {
		h.Equal(t, name, Lasting(&c.fault), c.want)
	}
}
