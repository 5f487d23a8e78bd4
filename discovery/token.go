package discovery

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
)

// Token finds the node's bearer token. It is safe for concurrent use.
type Token struct {
	// Origin says where the token is looked for, in words for people.
	Origin string
	// File is the file that it is read from, if any.
	File string
	// Identity is true when File is a node's identity.json.
	Identity bool

	mu    sync.Mutex
	value string
	why   error // there is no file to read and no value
}

// FixedToken returns a Token that always gives value.
func FixedToken(value, origin string) *Token { return &Token{value: value, Origin: origin} }

// IdentityToken returns the Token in the identity file of a node's data folder.
// The caller must send it only to a local address.
func IdentityToken(dataDir string) *Token {
	file := dataDir
	if filepath.Base(file) != "identity.json" {
		file = filepath.Join(dataDir, "identity.json")
	}
	return &Token{Origin: file, File: file, Identity: true}
}

// Get returns the token. A file is read again while it has given none, and when
// the token in hand is the one that the node refused.
func (t *Token) Get(refused string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.File == "" || (t.value != "" && t.value != refused) {
		return t.value, t.why
	}
	value, err := t.read()
	if err != nil {
		return "", err
	}
	t.value = value
	return value, nil
}

func (t *Token) read() (string, error) {
	text, err := readText(t.File)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist", t.File)
	} else if err != nil {
		return "", err
	}
	token := bareToken(unwrap(string(text)))
	if t.Identity {
		var identity struct {
			LocalToken string `json:"localToken"`
		}
		if json.Unmarshal(text, &identity) != nil {
			return "", fmt.Errorf("%s is not a node's identity file, or is still being written", t.File)
		}
		token = bareToken(identity.LocalToken)
	}
	if err := checkToken(token); err != nil {
		return "", fmt.Errorf("%s: %w", t.File, err)
	}
	return token, nil
}

// bareToken drops the parts of an Authorization header that get copied with a token.
func bareToken(text string) string {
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
		return errors.New("it holds JSON, not a bare token; for a node's identity.json, set data-dir to its folder")
	case strings.HasPrefix(token, "<") && strings.HasSuffix(token, ">"):
		return errors.New("it is still a <placeholder>; replace it with localToken from the node's identity.json")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("it has a space, a line break or a character that no token has; copy the token alone")
	}
	return nil
}

// resolveToken picks the token's source. The identity file is the last resort.
func (s *Settings) resolveToken(env Environment) (*Token, error) {
	token, file := s.Get(KeyToken), s.Get(KeyTokenFile)
	chosen := token
	if file.Source > token.Source {
		chosen = file
	}
	if s.withheld(chosen) && s.Address.Local {
		s.Notes = append(s.Notes, fmt.Sprintf("the %s in %s is for that file's url, so identity.json is used for %s", chosen.Name, chosen.Origin, s.Address))
	}
	switch {
	case chosen.Value() != "" && !s.withheld(chosen) && chosen.Name == KeyToken:
		if err := checkToken(token.Value()); err != nil {
			return nil, token.Errorf("%v", err)
		}
		return FixedToken(token.Value(), token.Origin), nil
	case chosen.Value() != "" && !s.withheld(chosen):
		return &Token{Origin: file.Value(), File: file.Value()}, nil
	case !s.Address.Local && chosen.Value() != "":
		return &Token{Origin: "nowhere", why: fmt.Errorf("the one set in %s goes only to that file's url", env.ConfigFile())}, nil
	case !s.Address.Local:
		return &Token{Origin: "nowhere", why: errors.New("none is set, and the one in identity.json goes only to a node on this machine")}, nil
	case s.Get(KeyDataDir).Value() == "":
		return &Token{Origin: "nowhere", why: errors.New("none is set, and without a home folder there is no default data-dir")}, nil
	}
	return IdentityToken(s.Get(KeyDataDir).Value()), nil
}
