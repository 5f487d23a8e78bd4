package setup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/private"
)

// The kinds of secret file, which are their endings.
const (
	tokenKind   = "token"
	headersKind = "headers"
	proxyKind   = "proxy"
)

// An empty file beside a secret marks that a printed entry names it, or that no entry does yet.
const (
	printedSuffix = ".printed"
	unnamedSuffix = ".unnamed"
)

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

// markUnnamed marks the new secrets among files until done is called, by when an
// entry names them. If the run is killed before that, the next one deletes them.
func (s *Setup) markUnnamed(files []pending) (done func()) {
	var marks []string
	for _, next := range files {
		if mark := next.file.Path + unnamedSuffix; !s.DryRun && s.isSecret(mark) && !next.file.Exists() && private.Write(mark, nil) == nil {
			marks = append(marks, mark)
		}
	}
	return func() {
		for _, mark := range marks {
			_ = os.Remove(mark)
		}
	}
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
