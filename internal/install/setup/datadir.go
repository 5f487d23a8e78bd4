package setup

import (
	"path/filepath"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/rpc"
)

// Probe reports whether the settings reach a ClarkCant node that takes their
// token. It sends the token to nothing else. Its errors are *rpc.Fault.
type Probe func(*discovery.Settings) error

// DataDirs returns the folders in which guided setup may have left a token for
// these settings. There are none once the user has chosen a token or a folder.
func DataDirs(settings *discovery.Settings, home, workDir string) []string {
	if settings.Node != "" || !settings.Address.Local || !settings.Token.FromIdentity() || settings.Get(discovery.KeyDataDir).Source != discovery.Default {
		return nil
	}
	var dirs []string
	for _, checkout := range []string{workDir, filepath.Join(workDir, "clarkcant"), filepath.Join(home, "clarkcant")} {
		dir := filepath.Join(checkout, ".data")
		if _, err := discovery.IdentityToken(dir).Get(""); err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Accepted returns the first of dirs whose token the node takes, or "".
func (probe Probe) Accepted(settings *discovery.Settings, dirs []string) string {
	for _, dir := range dirs {
		trial := *settings
		trial.Token = discovery.IdentityToken(dir)
		if probe(&trial) == nil {
			return dir
		}
	}
	return ""
}

// dataDir returns a better data folder than the settings have, or "".
func (s *Setup) dataDir(settings *discovery.Settings) string {
	dirs := DataDirs(settings, s.Env.Home, s.Dir)
	if len(dirs) == 0 {
		return ""
	}
	address := settings.Address.String()
	if _, searched := s.dataDirs[address]; !searched {
		if s.dataDirs == nil {
			s.dataDirs = map[string]string{}
		}
		s.dataDirs[address] = s.searchDataDirs(settings, dirs)
	}
	return s.dataDirs[address]
}

func (s *Setup) searchDataDirs(settings *discovery.Settings, dirs []string) string {
	switch err := s.Probe(settings); {
	case rpc.IsFault(err, rpc.BadToken):
		dir := s.Probe.Accepted(settings, dirs)
		if dir != "" {
			s.Note("the node accepts the token in %s", dir)
		}
		return dir
	case rpc.IsFault(err, rpc.NotSent) && tokenOf(settings) == "":
		for _, dir := range dirs {
			if s.Confirm("The node is off, so its token cannot be tried. Is " + dir + " its data folder?") {
				return dir
			}
		}
	}
	return ""
}

// planDataDir looks for the node's data folder. One that it finds goes into config.toml,
// for the shell too, and into the entry unless the entry gets it from there.
func (s *Setup) planDataDir(p *plan) error {
	dir := s.dataDir(p.settings)
	select {
	case <-s.Interrupted:
		return errInterrupted
	default:
	}
	if dir == "" {
		return nil
	}
	usual, err := given{}.resolve(s.Env.WithoutShell(map[string]string{"XDG_CONFIG_HOME": s.Env.ConfigHome}))
	sameNode := err == nil && nodeOf(usual) == nodeOf(p.settings)
	// A shell that has the token of another node must keep it.
	if err != nil || sameNode || tokenOf(usual) == "" {
		if err := s.saveDataDir(p, dir); err != nil {
			s.Note("%s was left alone: %v\nSet data-dir there by hand", s.Env.ConfigFile(), err)
		} else if sameNode && p.env.ConfigHome == s.Env.ConfigHome {
			return nil
		}
	}
	p.asked[discovery.KeyDataDir] = []string{dir}
	return s.resolve(p)
}

func (s *Setup) saveDataDir(p *plan, dir string) error {
	config, err := open(s.Env.ConfigFile(), configfile.TOML)
	if err != nil {
		return err
	}
	key := discovery.KeyDataDir
	if empty, _ := config.Get("data_dir"); empty != nil {
		key = "data_dir" // discovery takes either spelling, but not both
	}
	if _, err := config.Set(configfile.String(dir), key); err != nil {
		return err
	}
	if err := config.file.Writable(); err != nil {
		return err
	}
	p.write(config.file, config.Bytes())
	return nil
}
