package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// results holds one value a round for each figure and bridge.
type results map[cell][]float64

type cell struct{ figure, bridge string }

func (r results) add(f figure, b bridge, value float64) {
	r[cell{f.name, b.name}] = append(r.of(f, b), value)
}

func (r results) of(f figure, b bridge) []float64 { return r[cell{f.name, b.name}] }

// report prints two Markdown tables with a column for each bridge: the medians with our ratios, and the spread.
func report(w io.Writer, o *options, r results) {
	split := min(o.ours, len(o.bridges))
	ours, peers := o.bridges[:split], o.bridges[split:]
	if len(peers) == 0 {
		ours = nil
	}
	var names, ratioNames []string
	for _, b := range o.bridges {
		names = append(names, b.name)
	}
	for _, b := range ours {
		ratioNames = append(ratioNames, "Ratio, "+b.name)
	}
	medians := [][]string{slices.Concat([]string{"Median"}, names, ratioNames)}
	spreads := [][]string{slices.Concat([]string{"Range"}, names)}
	for _, f := range allFigures() {
		if !o.wants(f) {
			continue
		}
		middle, spread := []string{f.title}, []string{f.name}
		for _, b := range o.bridges {
			if values := r.of(f, b); len(values) == 0 {
				middle = append(middle, "failed")
				spread = append(spread, "failed")
			} else {
				middle = append(middle, number(median(values)))
				spread = append(spread, number(slices.Min(values))+" to "+number(slices.Max(values)))
			}
		}
		for _, b := range ours {
			middle = append(middle, ratio(f, b, peers, r))
		}
		medians = append(medians, middle)
		spreads = append(spreads, spread)
	}
	printTable(w, medians)
	printTable(w, spreads)
	if ours != nil {
		fmt.Fprintln(w, "A ratio is to the best peer, or for the delay on a large answer to the second best.")
	}
}

func number(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.1f", value)
}

// ratio compares one of our bridges with the peer of the figure's rank. It is "" if either has no figure.
func ratio(f figure, ours bridge, peers []bridge, r results) string {
	var medians []float64
	for _, peer := range peers {
		if values := r.of(f, peer); len(values) > 0 {
			medians = append(medians, median(values))
		}
	}
	if len(medians) == 0 || len(r.of(f, ours)) == 0 {
		return ""
	}
	slices.Sort(medians)
	if f.higherIsBetter {
		slices.Reverse(medians)
	}
	return fmt.Sprintf("%.2f", median(r.of(f, ours))/medians[min(f.rank, len(medians)-1)])
}

func printTable(w io.Writer, rows [][]string) {
	rule := append([]string{"---"}, slices.Repeat([]string{"--:"}, len(rows[0])-1)...)
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	for _, row := range slices.Insert(rows, 1, rule) {
		fmt.Fprintf(table, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	table.Flush()
	fmt.Fprintln(w)
}
