package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"clarkcant/internal/install/configfile"
)

// refuseSudo keeps root's files out of a user's folders, and an entry meant for
// that user out of root's. A client that root itself uses is fine. t is nil for --print.
func (s *Setup) refuseSudo(t *Target) error {
	if s.SudoUser == "" {
		return nil
	}
	forRoot := configfile.OwnedByRoot(s.Env.Home)
	if t != nil {
		forRoot = forRoot && installed(t.Client, s.Machine) && (t.Project == "" || configfile.OwnedByRoot(t.Project))
	}
	if forRoot {
		return nil
	}
	return fmt.Errorf("this is running as root, so %s's client could not use what it wrote\nRun it again without sudo", s.SudoUser)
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
	return errors.New("a Flatpak cannot be relied on to see " + s.Command + ", which is outside your home folder\n" +
		"Copy it to ~/.local/bin, then run: ~/.local/bin/clarkcant install " + t.Client.Name)
}

func isInside(path, dir string) bool {
	return strings.HasPrefix(path, dir+string(filepath.Separator))
}
