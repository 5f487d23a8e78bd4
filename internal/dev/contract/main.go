// Contract checks what this program assumes of a ClarkCant node against a real one:
//
//	go run ./internal/dev/contract -url http://127.0.0.1:8799 -data-dir /path/to/scratch-data
//
// It speaks plain HTTP and uses none of the program's code, so that it tests the node.
// It stops only its own turns and approves nothing. The tests run it against the sandbox.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Getenv, os.Stdout)
	stop()
	os.Exit(status)
}

// run returns the exit status: 1 if a check failed, and 2 if the checks could not run.
func run(ctx context.Context, args []string, getenv func(string) string, out io.Writer) int {
	flags := flag.NewFlagSet("contract", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // Its errors quote the arguments, where a token may stand by mistake.
	address := flags.String("url", "", "the node's `address`; there is no default")
	dataDir := flags.String("data-dir", "", "the `folder` with the node's identity.json (default: the token is $CLARKCANT_TOKEN)")
	turns := flags.Bool("turns", false, "also run the checks that spend turns of the node's model")
	click := flags.Bool("click", false, "also run the check in which you approve a command in the app")
	only := flags.String("only", "", "run only the check with this `name`")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 {
		fmt.Fprintln(out, "contract checks a node against what clarkcant assumes of it. It takes only these flags:")
		flags.SetOutput(out)
		flags.PrintDefaults()
		if errors.Is(err, flag.ErrHelp) {
			return 0
		}
		return 2
	}

	chosen, err := checksNamed(*only)
	if err != nil {
		fmt.Fprintln(out, err)
		return 2
	}
	target, err := findTarget(*address, *dataDir, getenv)
	if err != nil {
		fmt.Fprintln(out, err)
		return 2
	}
	// A fresh connection for each request cannot meet the node's closing of an idle one.
	s := suite{target: target, transport: &http.Transport{DisableKeepAlives: true}, turns: *turns, click: *click, out: out}
	counts, err := s.run(ctx, chosen)
	switch {
	case err != nil:
		s.printf("%v\n", err)
		return 2
	case counts[failed] > 0:
		return 1
	}
	return 0
}

func checksNamed(name string) ([]check, error) {
	if name == "" {
		return checks, nil
	}
	var names []string
	for _, c := range checks {
		names = append(names, c.name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("-only takes one of %v", names)
	}
	return checks[i : i+1], nil
}
