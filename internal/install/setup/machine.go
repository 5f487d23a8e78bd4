package setup

import (
	"path/filepath"
	"strings"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/problem"
)

// refuseSudo keeps root's files out of a user's folders, and an entry meant for
// that user out of root's. A client that root itself uses is fine. t is nil for --print.
func (s *Setup) refuseSudo(t *Target) error {
	if s.SudoUser == "" || s.isForRoot(t) {
		return nil
	}
	return problem.Newf("this is running as root, so %s's client could not use what it wrote", s.SudoUser).Fixf("Run it again without sudo")
}

func (s *Setup) isForRoot(t *Target) bool {
	switch {
	case !configfile.OwnedByRoot(s.Env.Home):
		return false
	case t == nil:
		return true
	case t.Project != "" && !configfile.OwnedByRoot(t.Project):
		return false
	}
	return installed(t.Client, s.Machine)
}

// checkFlatpak refuses a binary that a Flatpak cannot see: it has a /usr and a /tmp of its own.
func (s *Setup) checkFlatpak(t Target) error {
	if !t.Flatpak {
		return nil
	}
	home, _ := filepath.EvalSymlinks(s.Env.Home)
	binary, err := filepath.EvalSymlinks(s.Command)
	if err == nil && isInside(binary, home) && isInside(s.Command, s.Env.Home) {
		return nil
	}
	return problem.Newf("a Flatpak cannot be relied on to see %s, which is outside your home folder", s.Command).
		Fixf("Copy it to ~/.local/bin, then run: ~/.local/bin/clarkcant install %s", t.Client.Name)
}

func isInside(path, dir string) bool {
	return strings.HasPrefix(path, dir+string(filepath.Separator))
}
