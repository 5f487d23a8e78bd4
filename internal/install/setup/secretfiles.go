package setup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// The kinds of secret file, which are their endings.
const (
	tokenKind   = "token"
	headersKind = "headers"
	proxyKind   = "proxy"
)

// printedSuffix marks a secret that a printed entry names.
const printedSuffix = ".printed"

// secretPattern matches what fileName returns.
var secretPattern = "*-" + strings.Repeat("[0-9a-f]", 12)

func (s *Setup) secretsDir() string { return filepath.Join(s.stateDir(), "nodes") }

// secretFile returns our file of that kind for one node.
func (s *Setup) secretFile(address discovery.Address, kind string) string {
	return filepath.Join(s.secretsDir(), fileName(address.URL.Host, address.String())+"."+kind)
}

// fileName is readable by its label, and unique by its identity.
func fileName(label, identity string) string {
	label = strings.Map(func(r rune) rune {
		if r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, strings.ToLower(strings.TrimPrefix(label, ".")))
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%.60s-%x", label, sum[:6])
}

func (s *Setup) isSecret(path string) bool { return filepath.Dir(path) == s.secretsDir() }

// secretsOf returns the files of ours that g names.
func (s *Setup) secretsOf(g given) []string {
	named := slices.Concat(g[discovery.KeyTokenFile], g[discovery.KeyHeaderFile], g[discovery.KeyProxyFile])
	return slices.DeleteFunc(named, func(path string) bool { return !s.isSecret(path) })
}

// allSecrets includes those of a run that was killed before it wrote its entry.
func (s *Setup) allSecrets() (paths []string) {
	for _, kind := range []string{tokenKind, headersKind, proxyKind} {
		names, _ := fs.Glob(os.DirFS(s.secretsDir()), secretPattern+"."+kind)
		for _, name := range names {
			paths = append(paths, filepath.Join(s.secretsDir(), name))
		}
	}
	return paths
}

// deleteUnused deletes those of secrets that nothing names, and returns them.
func (s *Setup) deleteUnused(secrets []string) (deleted []string) {
	for _, path := range secrets {
		if _, gone := s.planned[path]; gone || !exists(path) || s.inUse(path) {
			continue
		}
		if s.DryRun {
			s.expect(path, nil)
		} else if err := os.Remove(path); err != nil {
			s.Note("%v\nDelete it by hand", err)
			continue
		} else {
			_ = os.RemoveAll(s.record(path, ""))
		}
		deleted = append(deleted, path)
	}
	return deleted
}

// inUse reports whether any file that we know of names the secret, in an entry
// of any name. A file that cannot be read may.
func (s *Setup) inUse(secret string) bool {
	paths := append(s.changedFiles(), s.Env.ConfigFile())
	for _, client := range clients.All() {
		paths = append(paths, client.UserFile(s.Machine))
		if path, ok := client.FlatpakFile(s.Machine); ok {
			paths = append(paths, path)
		}
		if path, ok := client.ProjectFile(s.Dir); ok {
			paths = append(paths, path)
		}
	}
	return exists(secret+printedSuffix) || slices.ContainsFunc(paths, func(path string) bool {
		data, planned := s.planned[path]
		if !planned {
			file, err := configfile.Read(path)
			if err != nil {
				return true
			}
			data = file.Data
		}
		// The name is ASCII, which UTF-16 only pads with zeros.
		return bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(filepath.Base(secret)))
	})
}
