package discovery

import (
	"fmt"
	"path/filepath"

	"clarkcant/internal/sys/files"
)

// resolveToken picks the token's source. The identity file is the last resort.
func (s *Settings) resolveToken(from sources) (*Token, error) {
	chosen := s.TokenSetting()
	// Beside --node, a typed data folder stands in for the node's stored token.
	dataDirWins := s.Node != "" && s.Get(KeyDataDir).Source > chosen.Source
	switch {
	case chosen.Value() == "" || dataDirWins:
		return s.resolveIdentity(from)
	case chosen.Name == KeyTokenFile:
		return fileToken(parseToken, chosen.Value()), nil
	}
	if err := checkToken(chosen.Value()); err != nil {
		return nil, chosen.Wrap(err)
	}
	if s.Node != "" && chosen.Source == File {
		return s.storedToken(chosen.Value(), from.path), nil
	}
	return FixedToken(chosen.Value(), chosen.Origin), nil
}

// resolveIdentity returns the token in the data folder if it may go to the address, or else one that says why there is none.
func (s *Settings) resolveIdentity(from sources) (*Token, error) {
	dataDir := s.Get(KeyDataDir)
	fileHasToken := from.file.Get(KeyToken) != "" || from.file.Get(KeyTokenFile) != ""
	withheld := fileHasToken && !from.file.isFor(s.Address)
	switch {
	case s.Node != "" && dataDir.Value() == "":
		return missingToken("none is stored for the node " + s.Node), nil
	case s.Node != "" && !s.Address.Local:
		return nil, dataDir.Errorf("the token in a data folder goes only to a node on this machine").Fixf("Leave it out, and give the token of %s itself", s.Address)
	case !s.Address.Local && withheld:
		return missingToken("the one set in " + from.path + " goes only to that file's url"), nil
	case !s.Address.Local:
		return missingToken("none is set, and the one in identity.json goes only to a node on this machine"), nil
	case dataDir.Value() == "":
		return missingToken("none is set, and without a home folder there is no default data-dir"), nil
	case withheld:
		from.notef("the token in %s is for that file's url, so identity.json is used for %s", from.path, s.Address)
	}
	if dataDir.Source == Default {
		return IdentityToken(dataDir.Value(), from.env.GuidedDataDir()), nil
	}
	return IdentityToken(dataDir.Value()), nil
}

// withholdConfigToken keeps the token in config.toml's token file from a named node at another
// address. Release 0.3.0 wrote entries with --node and that file, which follows config.toml's url.
func (s *Settings) withholdConfigToken(config sources) {
	if s.Node == "" || s.Get(KeyTokenFile).Source != Flag {
		return
	}
	if files.Same(config.tokenFile(), s.Token.File) && !config.file.isFor(s.Address) {
		s.Token = missingToken("the one in " + s.Token.File + " goes only to the url in " + config.path)
	}
}

// ConfiguredTokenFile returns the token file that config.toml names, or "".
func (e Environment) ConfiguredTokenFile() string {
	config, _ := readSources(nil, e, new([]string))
	return config.tokenFile()
}

func (s sources) tokenFile() string {
	setting, _ := s.read(Setting{Name: KeyTokenFile, Kind: Path}, File)
	return setting.Value()
}

// GuidedDataDir is where the node's guided setup keeps its data, if the checkout is in the home folder.
func (e Environment) GuidedDataDir() string { return filepath.Join(e.Home, "clarkcant", ".data") }

// TokenFix says how to give a named node the right token. It is "" for the unnamed node, and where a flag gives the token.
func (s *Settings) TokenFix() string {
	isTyped := s.TokenSetting().Source == Flag || s.Get(KeyDataDir).Source == Flag
	switch {
	case s.Node == "" || isTyped:
		return ""
	case s.Token.FromIdentity():
		return fmt.Sprintf("Name the folder that holds this node's identity.json: clarkcant node add %s %s --data-dir FOLDER", s.Node, s.Address)
	}
	return fmt.Sprintf("Give localToken from this node's identity.json to: clarkcant node add %s %s", s.Node, s.Address)
}

// storedToken follows a named node's file, but only while that file keeps the
// address: after "node add --replace", its token is another node's.
func (s *Settings) storedToken(first, path string) *Token {
	address := s.Address
	return &Token{Origin: "the node " + s.Node, value: first, read: func() (string, error) {
		now, err := readSettingsFile(path, nodeOptions)
		if err != nil || !now.isFor(address) || now[KeyToken] == nil {
			return "", fmt.Errorf("the node in %s has changed since this program started", path)
		}
		return parseToken(now.Get(KeyToken))
	}}
}
