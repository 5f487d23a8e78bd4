package setup

import (
	"path/filepath"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/rpc"
)

// AcceptedDataDir returns the folder of a checkout, here or in the home folder, whose token the
// node takes, or "". It tries none once the user has chosen a token or a folder.
func (probe Probe) AcceptedDataDir(settings *discovery.Settings, env discovery.Environment, workDir string) string {
	if !usesDefaultToken(settings) {
		return ""
	}
	for _, dir := range []string{filepath.Join(workDir, ".data"), filepath.Join(workDir, "clarkcant", ".data"), env.GuidedDataDir()} {
		trial := *settings
		trial.Token = discovery.IdentityToken(dir)
		if token := tokenOf(&trial); token != "" && token != tokenOf(settings) && rpc.IsFault(probe(settings), rpc.BadToken) && probe(&trial) == nil {
			return dir
		}
	}
	return ""
}

func usesDefaultToken(settings *discovery.Settings) bool {
	return settings.Token.FromIdentity() && settings.Get(discovery.KeyDataDir).Source == discovery.Default
}

// findDataDir gives the entry the data folder that the node accepts, if that is not the default one.
func (s *Setup) findDataDir(p *plan) error {
	dir := s.Probe.AcceptedDataDir(p.settings, s.Env, s.Dir)
	if dir == "" {
		return s.interruption()
	}
	s.Note("the node accepts the token in %s", dir)
	p.values[discovery.KeyDataDir] = []string{dir}
	// The shell gets it too, unless it has the token of another node.
	shell, err := discovery.Values{}.Resolve(s.Env.WithoutShell(map[string]string{"XDG_CONFIG_HOME": s.Env.ConfigHome}))
	if err == nil && (tokenOf(shell) == "" || shell.Address.String() == p.settings.Address.String()) {
		p.dataDir = dir
	}
	return s.resolve(p)
}

func (s *Setup) saveDataDir(dir string) error {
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
	_, err = s.replace(config.file, config.Bytes())
	return err
}
