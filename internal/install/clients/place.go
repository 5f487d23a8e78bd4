package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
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
	base                        base
	folder, windowsFolder, file string
	// marker shows that a client with no folder of its own is installed.
	marker string
	// folderVariable moves the file's folder, and homeVariable the base.
	folderVariable, homeVariable string
	// msix is how the name of the client's Windows package begins.
	msix string
}

// UserFile returns the file that applies to every project.
func (c Client) UserFile(m Machine) string {
	return filepath.Join(c.user.dir(m), c.user.file)
}

// ProjectFile returns the file of the project in dir, if the client reads one.
func (c Client) ProjectFile(dir string) (string, bool) {
	return filepath.Join(dir, c.project), c.project != ""
}

// Installed reports whether the client has left its folder or file on m.
func (c Client) Installed(m Machine) bool {
	return exists(c.UserFile(m)) || exists(filepath.Join(c.user.dir(m), c.user.marker))
}

func (p place) dir(m Machine) string {
	if dir := m.variable(p.folderVariable); dir != "" {
		return dir
	}
	dir := filepath.Join(cmp.Or(m.variable(p.homeVariable), m.dir(p.base)), p.folder)
	if m.OS != "windows" {
		return dir
	}
	if p.windowsFolder != "" {
		return filepath.Join(filepath.Dir(dir), p.windowsFolder)
	}
	return cmp.Or(p.packagedDir(m, dir), dir)
}

// packagedDir returns the private copy of dir that an MSIX package reads, or "".
// Windows shows the package the ordinary file for as long as it has no copy.
func (p place) packagedDir(m Machine, dir string) string {
	if p.msix == "" {
		return ""
	}
	root := filepath.Join(cmp.Or(m.Getenv("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local")), "Packages")
	packages, _ := os.ReadDir(root)
	for _, pkg := range packages {
		private := filepath.Join(root, pkg.Name(), "LocalCache", "Roaming", p.folder)
		if strings.HasPrefix(pkg.Name(), p.msix) && (exists(filepath.Join(private, p.file)) || !exists(filepath.Join(dir, p.file))) {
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

func (m Machine) variable(name string) string {
	if name == "" {
		return ""
	}
	return m.Getenv(name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
