// Package install runs the install and uninstall commands: it picks the clients'
// files, has setup change each, and reports.
package install

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// Run is one command's change to each client's file.
type Run struct {
	setup.Setup
	Yes, Project bool
	// Answers to the questions on Stderr come from Stdin.
	Stdin  io.Reader
	Stderr io.Writer
	// Out shows each change as it is made, and Failf what went wrong.
	Out   ui.Screen
	Failf func(format string, args ...any)

	// Results has one for each file.
	Results []Result
	// Failure is the first thing that went wrong with a file or its node. It has been reported.
	Failure error

	// answers reads Stdin, once a question has been asked.
	answers *bufio.Reader
}

// errLeftAlone stands for any fault in a client's file, which is no mistake in this command's usage.
var errLeftAlone = errors.New("a file was left alone")

// ThisMachine says where the user's clients keep their files.
func ThisMachine(env discovery.Environment) clients.Machine {
	return clients.Machine{OS: runtime.GOOS, Home: env.Home, Getenv: env.Getenv}
}

// startWithHome is start for a command that is about the clients' files.
func (r *Run) startWithHome(ctx context.Context) error {
	if r.Env.Home == "" {
		return problem.Newf("the home folder is not set, so no client's file can be found").Fixf("Set HOME (USERPROFILE on Windows)")
	}
	return r.start(ctx)
}

func (r *Run) start(ctx context.Context) (err error) {
	r.Note = once(r.Note)
	r.Failf = once(r.Failf)
	r.Machine = ThisMachine(r.Env)
	r.Interrupted = ctx.Done()
	if user := cmp.Or(r.Env.Getenv("SUDO_USER"), r.Env.Getenv("DOAS_USER")); os.Geteuid() == 0 && user != "root" {
		r.SudoUser = user
	}
	r.Results = []Result{}
	r.Dir, err = os.Getwd()
	return err
}

// once leaves out what has been said already, for another client.
func once(say func(string, ...any)) func(string, ...any) {
	said := map[string]bool{}
	return func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !said[text] {
			said[text] = true
			say("%s", text)
		}
	}
}

// change makes one change and reports it. One client's broken file does not hold up the rest.
func (r *Run) change(ctx context.Context, target setup.Target, change func() (*setup.Change, error)) {
	if ctx.Err() != nil {
		return
	}
	result := Result{Client: target.Client.Name, Path: target.Path, target: target}
	changed, err := change()
	if err == nil {
		result.Change = *changed
		r.show(result)
		r.Results = append(r.Results, result)
		return
	}
	result.Action = setup.Failed
	result.Error = err.Error()
	r.Results = append(r.Results, result)
	r.Failf("%s was left alone: %v", target.Path, err)
	if _, fromNode := errors.AsType[*rpc.Fault](err); !fromNode {
		err = errLeftAlone
	}
	r.Failure = cmp.Or(r.Failure, err)
}
