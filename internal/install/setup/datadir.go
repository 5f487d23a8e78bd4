package setup

import (
	"path/filepath"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/rpc"
)

// Probe reports whether the settings reach a ClarkCant node that takes their
// token. It sends the token to nothing else. Its errors are *rpc.Fault.
type Probe func(*discovery.Settings) error

// DataDirs returns the folders in which guided setup may have left a token for
// these settings. There are none once the user has chosen a token or a folder.
func DataDirs(settings *discovery.Settings, home, workDir string) []string {
	if !settings.Address.Local || !settings.Token.Identity || settings.Get(discovery.KeyDataDir).Source != discovery.Default {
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
	case rpc.IsFault(err, rpc.NotSent) && !hasToken(settings):
		for _, dir := range dirs {
			if s.Confirm("The node is off, so its token cannot be tried. Is " + dir + " its data folder?") {
				return dir
			}
		}
	}
	return ""
}

func hasToken(settings *discovery.Settings) bool {
	_, err := settings.Token.Get("")
	return err == nil
}

// rememberDataDir plans to save dir for the shell's commands too, unless that
// would take them away from the token of another node.
func (s *Setup) rememberDataDir(p *plan, settings *discovery.Settings, dir string) error {
	if usual, err := s.resolve(given{}); err == nil && hasToken(usual) && usual.Address.String() != settings.Address.String() {
		return nil
	}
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
