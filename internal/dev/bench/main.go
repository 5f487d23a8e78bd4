// Bench measures MCP stdio bridges side by side, as whole processes against one
// loopback server. Run it with -h for its flags.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

func main() {
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if err != nil {
		os.Exit(2)
	}
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run measures every bridge in every round and prints the report. A bridge that
// fails one trial still gets its other figures.
func run(o *options, stdout, stderr io.Writer) error {
	var (
		mu       sync.Mutex
		failures []error
		measured = results{}
	)
	measure := func(t trial, b bridge) {
		values, err := t.run(o, b)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s, %s: %w", b.name, t.figures[0].name, err))
		}
		for i, value := range values {
			measured.add(t.figures[i], b, value)
		}
	}
	for round := range o.rounds {
		fmt.Fprintf(stderr, "round %d of %d\n", round+1, o.rounds)
		for _, t := range trials {
			if !slices.ContainsFunc(t.figures, o.wants) || (t.remote && round >= remoteRounds) {
				continue
			}
			var running sync.WaitGroup
			// Each round starts with another bridge, so that none is always first.
			for i := range o.bridges {
				running.Go(func() { measure(t, o.bridges[(i+round)%len(o.bridges)]) })
				if !t.remote {
					running.Wait()
				}
			}
			running.Wait()
		}
	}
	report(stdout, o, measured)
	return errors.Join(failures...)
}
