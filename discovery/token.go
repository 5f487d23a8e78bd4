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

func fileToken(file string, parse func(text string) (string, error)) *Token {
	return &Token{Origin: file, File: file, read: func() (string, error) {
		text, err := readText(file)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s does not exist", file)
		} else if err != nil {
			return "", err
		}
		token, err := parse(string(text))
		if err != nil {
			// Callers quote this inside an error that has a fix of its own.
			return "", fmt.Errorf("%s: %s", file, strings.ReplaceAll(err.Error(), "\n", ". "))
		}
		return token, nil
	}}
}

// IdentityToken returns the Token in the identity file of a node's data folder.
// The caller must send it only to a local address.
func IdentityToken(dataDir string) *Token {
	file := dataDir
	if filepath.Base(file) != "identity.json" {
		file = filepath.Join(dataDir, "identity.json")
	}
	token := fileToken(file, parseIdentity)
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
		return errors.New("it holds JSON, not just a token\nFor a node's identity.json, set data-dir to its folder")
	case strings.HasPrefix(token, "<") && strings.HasSuffix(token, ">"):
		return errors.New("it is still a <placeholder>\nReplace it with localToken from the node's identity.json")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("it has a space, a line break or a character that no token has\nCopy the token alone")
	}
	return nil
}

// resolveToken picks the token's source. The identity file is the last resort.
func (s *Settings) resolveToken() (*Token, error) {
	chosen, dataDir := s.Get(KeyToken), s.Get(KeyDataDir)
	if file := s.Get(KeyTokenFile); file.Source > chosen.Source {
		chosen = file
	}
	if s.withheld(chosen) && s.Address.Local {
		s.Notes = append(s.Notes, fmt.Sprintf("the %s in %s is for that file's url, so identity.json is used for %s", chosen.Name, chosen.Origin, s.Address))
	}
	usable := chosen.Value() != "" && !s.withheld(chosen) && (s.Node == "" || chosen.Source >= dataDir.Source)
	switch {
	case usable && chosen.Name == KeyTokenFile:
		return fileToken(chosen.Value(), parseToken), nil
	case usable:
		if err := checkToken(chosen.Value()); err != nil {
			return nil, chosen.Errorf("%v", err)
		}
		if s.Node != "" && chosen.Source == File {
			return s.storedToken(chosen.Value()), nil
		}
		return FixedToken(chosen.Value(), chosen.Origin), nil
	case s.Node != "" && dataDir.Value() == "":
		return missingToken("none is stored for the node " + s.Node), nil
	case s.Node != "" && !s.Address.Local:
		return nil, dataDir.Errorf("the token in a data folder goes only to a node on this machine\nLeave it out, and give the token of %s itself", s.Address)
	case !s.Address.Local && chosen.Value() != "":
		return missingToken("the one set in " + chosen.Origin + " goes only to that file's url"), nil
	case !s.Address.Local:
		return missingToken("none is set, and the one in identity.json goes only to a node on this machine"), nil
	case dataDir.Value() == "":
		return missingToken("none is set, and without a home folder there is no default data-dir"), nil
	}
	return IdentityToken(dataDir.Value()), nil
}

// TokenFix says how to give a named node the right token. It is "" for the unnamed node.
func (s *Settings) TokenFix() string {
	switch {
	case s.Node == "":
		return ""
	case s.Token.FromIdentity():
		return fmt.Sprintf("Name the folder that holds this node's identity.json: clarkcant node add %s %s --data-dir FOLDER", s.Node, s.Address)
	}
	return fmt.Sprintf("Give localToken from this node's identity.json to: clarkcant node add %s %s", s.Node, s.Address)
}

// storedToken follows a named node's file, but only while that file keeps the
// address: after "node add --replace", its token is another node's.
func (s *Settings) storedToken(first string) *Token {
	file, url := s.file, s.file.values[KeyURL]
	return &Token{Origin: "the node " + s.Node, value: first, read: func() (string, error) {
		now, err := readSettingsFile(file.path, nodeOptions)
		if err != nil || !slices.Equal(now.values[KeyURL], url) || now.values[KeyToken] == nil {
			return "", fmt.Errorf("the node in %s has changed since this program started", file.path)
		}
		return parseToken(now.values[KeyToken][0])
	}}
}
