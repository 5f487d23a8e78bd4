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
	first := func() string {
		if i := slices.IndexFunc(paths, files.Exists); i >= 0 {
			return paths[i]
		}
		return paths[0]
	}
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

// DataDir returns the folder of an identity file.
func (t *Token) DataDir() string { return filepath.Dir(t.File) }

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
