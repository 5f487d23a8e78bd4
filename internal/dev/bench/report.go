package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// results holds one value a round for each figure and bridge.
type results map[cell][]float64

type cell struct{ figure, bridge string }

func (r results) add(f figure, b bridge, value float64) {
	r[cell{f.name, b.name}] = append(r.of(f, b), value)
}

func (r results) of(f figure, b bridge) []float64 { return r[cell{f.name, b.name}] }

// report prints each figure's medians and spread, and the first bridge's ratio to its peers.
func report(w io.Writer, o *options, r results) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	for _, f := range allFigures() {
		if !o.wants(f) {
			continue
		}
		fmt.Fprintln(table, f.title)
		for _, b := range o.bridges {
			if values := r.of(f, b); len(values) == 0 {
				fmt.Fprintf(table, "  %s\tfailed\t\n", b.name)
			} else {
				fmt.Fprintf(table, "  %s\t%9.1f\t(%.1f to %.1f)\n", b.name, median(values), slices.Min(values), slices.Max(values))
			}
		}
		fmt.Fprintln(table, comparison(f, o.bridges, r))
	}
}

// comparison returns a line with the first bridge's ratio, or "" if there is nothing to compare.
func comparison(f figure, bridges []bridge, r results) string {
	first := bridges[0]
	peers := slices.DeleteFunc(slices.Clone(bridges[1:]), func(b bridge) bool { return len(r.of(f, b)) == 0 })
	if len(peers) == 0 || len(r.of(f, first)) == 0 {
		return ""
	}
	slices.SortFunc(peers, func(a, b bridge) int { return cmp.Compare(median(r.of(f, a)), median(r.of(f, b))) })
	if f.higherIsBetter {
		slices.Reverse(peers)
	}
	rank := min(f.rank, len(peers)-1)
	return fmt.Sprintf("  %s is %.2fx the %s peer, %s\n", first.name,
		median(r.of(f, first))/median(r.of(f, peers[rank])), [...]string{"best", "second best"}[rank], peers[rank].name)
}
