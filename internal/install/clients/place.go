package clients

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/decode"
	"clarkcant/internal/sys/files"
)

// Machine is what decides where clients keep their files.
type Machine struct {
	// OS is a value of runtime.GOOS.
	OS     string
	Home   string
	Getenv func(string) string
}

// base is the folder in which a client keeps its own.
type base int

const (
	home base = iota
	// appData is each system's usual place for an application's settings.
	appData
	// dotConfig is appData, except for ~/.config on macOS.
	dotConfig
)

// place says where a client keeps the user's file.
type place struct {
	base              base
	file, windowsFile string
	// jsonc marks a client that also reads its files with the ending .jsonc.
	jsonc bool
	// marker is a folder in the home that shows the client to be installed. Without one, the file's folder does.
	marker string
	// sharedWith is a folder that another client makes beside the file. With it there, only the file shows this one to be installed.
	sharedWith string
	// moves are tried in order.
	moves []move
	// pointer is a file in the home that, if it is there, names the folder of the user's file.
	pointer string
	// msix is how the name of the client's Windows package begins, and flatpak its Flatpak's id.
	msix, flatpak string
}

// move is a variable that puts the file somewhere else, and the path from there.
type move struct{ variable, file string }

// UserFile returns the file that applies to every project.
func (c Client) UserFile(m Machine) string {
	return c.user.withEnding(cmp.Or(c.user.moved(m), c.user.usual(m)))
}

// FlatpakFile returns the user's file of the client's Flatpak, if that has been run on m.
func (c Client) FlatpakFile(m Machine) (string, bool) {
	app := filepath.Join(m.Home, ".var", "app", c.user.flatpak)
	return filepath.Join(app, "config", c.user.file), c.user.flatpak != "" && files.Exists(app)
}

// ProjectFile returns the file of the project in dir, if the client reads one.
func (c Client) ProjectFile(dir string) (string, bool) {
	return c.user.withEnding(filepath.Join(dir, c.project)), c.project != ""
}

// Installed reports whether the client, not counting its Flatpak, has left its folder or file on m.
func (c Client) Installed(m Machine) bool {
	file := c.UserFile(m)
	if c.user.marker != "" && c.user.moved(m) == "" {
		return files.Exists(file) || files.Exists(filepath.Join(m.Home, c.user.marker))
	}
	folder := filepath.Dir(file)
	if c.user.sharedWith != "" && files.Exists(filepath.Join(folder, c.user.sharedWith)) {
		return files.Exists(file)
	}
	return files.Exists(folder)
}

func (p place) moved(m Machine) string {
	for _, move := range p.moves {
		if dir := m.Getenv(move.variable); dir != "" {
			return filepath.Join(dir, move.file)
		}
	}
	if dir := p.pointedAt(m); filepath.IsAbs(dir) {
		return filepath.Join(dir, filepath.Base(p.file))
	}
	return ""
}

// pointedAt returns what the pointer file says, or "".
func (p place) pointedAt(m Machine) string {
	if p.pointer == "" {
		return ""
	}
	file, err := configfile.Read(filepath.Join(m.Home, p.pointer))
	if err != nil {
		return ""
	}
	text, _ := decode.Bytes(file.Data)
	return strings.TrimSpace(string(text))
}

func (p place) usual(m Machine) string {
	if m.OS != "windows" {
		return filepath.Join(m.dir(p.base), p.file)
	}
	file := filepath.Join(m.dir(p.base), cmp.Or(p.windowsFile, p.file))
	return cmp.Or(p.packagedFile(m, file), file)
}

// withEnding picks the .jsonc twin of file if it is the only one, or holds our entry.
func (p place) withEnding(file string) string {
	if !p.jsonc {
		return file
	}
	twin, err := configfile.Read(file + "c")
	if err != nil || !twin.Exists() {
		return file
	}
	if !files.Exists(file) || bytes.Contains(twin.Data, []byte(`"clarkcant`)) {
		return twin.Path
	}
	return file
}

// packagedFile returns the private copy of file that an MSIX package reads, or "".
// Windows shows the package the ordinary file for as long as it has no copy.
func (p place) packagedFile(m Machine, file string) string {
	if p.msix == "" {
		return ""
	}
	root := filepath.Join(cmp.Or(m.Getenv("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local")), "Packages")
	packages, _ := os.ReadDir(root)
	for _, pkg := range packages {
		private := filepath.Join(root, pkg.Name(), "LocalCache", "Roaming", p.file)
		if strings.HasPrefix(pkg.Name(), p.msix) && (files.Exists(private) || !files.Exists(file)) {
			return private
		}
	}
	return ""
}

func (m Machine) dir(b base) string {
	switch {
	case b == home:
		return m.Home
	case m.OS == "windows":
		return cmp.Or(m.Getenv("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	case m.OS == "darwin" && b == appData:
		return filepath.Join(m.Home, "Library", "Application Support")
	case m.OS != "darwin" && filepath.IsAbs(m.Getenv("XDG_CONFIG_HOME")):
		return m.Getenv("XDG_CONFIG_HOME")
	}
	return filepath.Join(m.Home, ".config")
}
