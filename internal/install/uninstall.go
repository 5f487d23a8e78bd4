package install

import (
	"context"
	"slices"

	"clarkcant/internal/install/setup"
)

// Uninstall removes the selected entries from each named client, or with no names offers to for those that have one.
func (r *Run) Uninstall(ctx context.Context, names []string, selection setup.Selection) error {
	if err := r.startWithHome(ctx); err != nil {
		return err
	}
	targets, err := r.targets(names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		targets = slices.DeleteFunc(targets, func(target setup.Target) bool {
			contents, err := target.Read()
			return len(selection.Of(contents.Entries)) == 0 && err == nil
		})
		if len(targets) == 0 {
			r.Note("no client has a %s entry", setup.EntryNameOf(selection.Node))
			return nil
		}
		var rows [][]string
		for _, target := range targets {
			rows = append(rows, []string{"  " + target.Client.Name, target.Path})
		}
		if agreed, err := r.offer(ctx, "Take Clark out of these?", rows); !agreed {
			return err
		}
	}
	for _, target := range targets {
		r.change(ctx, target, func() (*setup.Change, error) { return r.Setup.Uninstall(target, selection) })
	}
	r.sayWhatNext()
	return nil
}
