package setup

import (
	"path/filepath"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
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
		if token := trial.Token.Value(); token == "" || token == settings.Token.Value() {
			continue
		}
		if isRefusedToken(probe(settings)) && probe(&trial) == nil {
			return dir
		}
	}
	return ""
}

func usesDefaultToken(settings *discovery.Settings) bool {
	return settings.Token.FromIdentity() && settings.Get(discovery.KeyDataDir).Source == discovery.Default
}

// planDataDir plans to save a data folder that was found in config.toml, so that the shell has it
// too. It reports whether config.toml will then hold the entry's connection.
func (s *search) planDataDir(p *plan) bool {
	dir := p.connection.foundDataDir
	if dir == "" {
		return false
	}
	shellEnv := s.Env.WithoutShell(map[string]string{configVariable: s.Env.ConfigHome})
	shell, err := discovery.Values{}.Resolve(shellEnv)
	if err != nil {
		return false
	}
	if hasOtherNodesToken := shell.Token.Value() != "" && shell.Address.String() != s.address; hasOtherNodesToken {
		return false
	}
	if _, err := s.configWithDataDir(dir); err != nil {
		s.Note("%s was left alone: %v\nFor the shell, set data-dir there by hand", s.Env.ConfigFile(), err)
		return false
	}
	p.dataDir = dir

	if s.env.ConfigFile() != s.Env.ConfigFile() || s.isForNamedNode() {
		return false
	}
	then, err := discovery.Values{discovery.KeyDataDir: {dir}}.Resolve(s.env)
	return err == nil && then.Holds(p.connection.Connection())
}

// configWithDataDir returns config.toml with the folder set in it, ready to be written.
func (s *Setup) configWithDataDir(dir string) (*document, error) {
	config, err := open(s.Env.ConfigFile(), configfile.TOML)
	if err != nil {
		return nil, err
	}
	key := discovery.KeyDataDir
	if empty, _ := config.Get("data_dir"); empty != nil {
		key = "data_dir" // discovery takes either spelling, but not both
	}
	if _, err := config.Set(configfile.String(dir), key); err != nil {
		return nil, err
	}
	return config, config.file.Writable()
}

func (s *Setup) saveDataDir(dir string) error {
	config, err := s.configWithDataDir(dir)
	if err != nil {
		return err
	}
	_, err = s.replace(config.file, config.Bytes())
	return err
}
