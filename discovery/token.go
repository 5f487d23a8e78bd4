package discovery

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"clarkcant/internal/sys/files"
	"clarkcant/internal/wire/problem"
)

// Token finds the node's bearer token. It is safe for concurrent use.
type Token struct {
	// Origin says where the token is looked for, in words for people.
	Origin string
	// File is the token file or identity file that it is read from, if any.
	File string

	identity bool
	read     func() (string, error)
	mu       sync.Mutex
	value    string
}

// FixedToken returns a Token that always gives value.
func FixedToken(value, origin string) *Token {
	return &Token{Origin: origin, read: func() (string, error) { return value, nil }}
}

func missingToken(why string) *Token {
	return &Token{Origin: "nowhere", read: func() (string, error) { return "", errors.New(why) }}
}

// fileToken reads the first of paths that exists. A node's first boot may make one at any time.
func fileToken(parse func(text string) (string, error), paths ...string) *Token {
	first := func() string { return paths[max(slices.IndexFunc(paths, files.Exists), 0)] }
	return &Token{Origin: first(), File: first(), read: func() (string, error) {
		file := first()
		text, err := readText(file)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s does not exist", file)
		} else if err != nil {
			return "", err
		}
		token, err := parse(text)
		if err != nil {
			// Callers quote this inside an error that has a fix of its own.
			cause, fix := problem.Explain(err)
			return "", fmt.Errorf("%s: %s", file, strings.TrimSuffix(cause+". "+fix, ". "))
		}
		return token, nil
	}}
}

// IdentityToken returns the Token in the identity file of the first data folder that has one.
// The caller must send it only to a local address.
func IdentityToken(dataDirs ...string) *Token {
	var paths []string
	for _, file := range dataDirs {
		if filepath.Base(file) != "identity.json" {
			file = filepath.Join(file, "identity.json")
		}
		paths = append(paths, file)
	}
	token := fileToken(parseIdentity, paths...)
	token.identity = true
	return token
}

// FromIdentity reports whether the token is read from an identity.json on this machine.
// With any other token, a local port may be a tunnel to a node elsewhere.
func (t *Token) FromIdentity() bool { return t.identity }

// Get returns the token. A file is read again while it has given none, and when
// the token in hand is the one that the node refused.
func (t *Token) Get(refused string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.value != "" && t.value != refused {
		return t.value, nil
	}
	value, err := t.read()
	if err != nil {
		return "", err
	}
	t.value = value
	return value, nil
}

// Value returns the token, or "" if there is none.
func (t *Token) Value() string {
	token, _ := t.Get("")
	return token
}

// dataDir returns the folder of an identity file.
func (t *Token) dataDir() string { return filepath.Dir(t.File) }

// ParsePastedToken reads a token, or a whole identity.json. Its errors never quote the text.
func ParsePastedToken(text string) (string, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseIdentity(text)
	}
	return parseToken(text)
}

// EndsPastedToken is false in the middle of an identity.json, whose other lines would otherwise go to the shell.
func EndsPastedToken(text string) bool { return strings.Count(text, "{") <= strings.Count(text, "}") }

func parseToken(text string) (string, error) {
	token := withoutBearer(unwrap(text))
	return token, checkToken(token)
}

func parseIdentity(text string) (string, error) {
	var identity struct {
		LocalToken string `json:"localToken"`
	}
	if json.Unmarshal([]byte(text), &identity) != nil {
		return "", errors.New("it is not a node's identity file, or is incomplete")
	}
	return parseToken(identity.LocalToken)
}

// withoutBearer drops the parts of an Authorization header that get copied with a token.
func withoutBearer(text string) string {
	text = strings.TrimSpace(text)
	for _, prefix := range []string{"Authorization:", "Bearer"} {
		if words := strings.Fields(text); len(words) > 0 && strings.EqualFold(words[0], prefix) {
			text = strings.TrimSpace(text[len(words[0]):])
		}
	}
	return text
}

func checkToken(token string) error {
	switch {
	case token == "" || isPlaceholder(token):
		return errors.New("it holds no token")
	case strings.HasPrefix(token, "{"):
		return problem.Newf("it holds JSON, not just a token").Fixf("For a node's identity.json, set data-dir to its folder")
	case strings.HasPrefix(token, "<") && strings.HasSuffix(token, ">"):
		return problem.Newf("it is still a <placeholder>").Fixf("Replace it with localToken from the node's identity.json")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return problem.Newf("it has a space, a line break or a character that no token has").Fixf("Copy the token alone")
	}
	return nil
}

// resolveToken picks the token's source. The identity file is the last resort.
func (s *Settings) resolveToken(from sources) (*Token, error) {
	chosen, dataDir := s.inForce(KeyToken), s.Get(KeyDataDir)
	usable := chosen.Value() != "" && (s.Node == "" || chosen.Source >= dataDir.Source)
	withheld := from.file.Get(KeyToken)+from.file.Get(KeyTokenFile) != "" && !from.file.isFor(s.Address)
	switch {
	case usable && chosen.Name == KeyTokenFile:
		return fileToken(parseToken, chosen.Value()), nil
	case usable:
		if err := checkToken(chosen.Value()); err != nil {
			return nil, chosen.Wrap(err)
		}
		if s.Node != "" && chosen.Source == File {
			return s.storedToken(chosen.Value(), from.path), nil
		}
		return FixedToken(chosen.Value(), chosen.Origin), nil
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
	switch {
	case s.Node == "" || max(s.inForce(KeyToken).Source, s.Get(KeyDataDir).Source) == Flag:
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
