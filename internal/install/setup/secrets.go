package setup

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
)

// pending is a file that is yet to be written.
type pending struct {
	file *configfile.File
	data []byte
}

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

// name puts a file of credentials into the entry together with the address, so
// that no inherited variable can send them elsewhere.
func (p *plan) name(setting, path string, address discovery.Address) {
	p.given[setting], p.given[discovery.KeyURL] = []string{path}, []string{address.String()}
}

// write plans to put data into file, unless it is there already.
func (p *plan) write(file *configfile.File, data []byte) {
	if !slices.Equal(file.Data, data) {
		p.files = append(p.files, pending{file, data})
	}
}

func (s *Setup) planToken(p *plan, settings *discovery.Settings, kept given) error {
	if settings.Token.Identity {
		return nil // the node may not have written it yet
	}
	token, err := settings.Token.Get("")
	if err != nil {
		return fmt.Errorf("there is no token for %s: %w. Pass --token-file", settings.Address, err)
	}
	if settings.Token.File != "" {
		p.name(discovery.KeyTokenFile, settings.Token.File, settings.Address)
		return nil
	}
	file, err := configfile.Read(s.secretFile(settings.Address, "token"))
	if err != nil {
		return err
	}
	if stored := strings.TrimSpace(string(file.Data)); kept[discovery.KeyToken] != nil && stored != "" && stored != token {
		return fmt.Errorf("its token differs from the one that other entries use for %s; pass --token with the right one, or --token-file %s", settings.Address, file.Path)
	}
	p.write(file, []byte(token+"\n"))
	p.name(discovery.KeyTokenFile, file.Path, settings.Address)
	return nil
}

func (s *Setup) planHeaders(p *plan, settings *discovery.Settings, kept given) error {
	if len(settings.Header) == 0 {
		return nil
	}
	if settings.Get(discovery.KeyHeader).Value() == "" {
		p.name(discovery.KeyHeaderFile, settings.Get(discovery.KeyHeaderFile).Value(), settings.Address)
		return nil
	}
	file, err := configfile.Read(s.secretFile(settings.Address, "headers"))
	if err != nil {
		return err
	}
	// Other entries for this node share the file, so their headers stay in it.
	header := http.Header{}
	if file.Exists() {
		stored, err := given{discovery.KeyHeaderFile: {file.Path}}.resolve(discovery.Environment{Getenv: noVariables})
		if err != nil {
			return err
		}
		header = stored.Header
	}
	for _, line := range kept[discovery.KeyHeader] {
		if name := headerName(line); header[name] != nil && !slices.Equal(header[name], settings.Header[name]) {
			return fmt.Errorf("its header %s differs from the one in %s, which other entries use; pass --header with the right one", name, file.Path)
		}
	}
	maps.Copy(header, settings.Header)
	var lines strings.Builder
	_ = header.Write(&lines)
	p.write(file, []byte(strings.ReplaceAll(lines.String(), "\r\n", "\n")))
	p.name(discovery.KeyHeaderFile, file.Path, settings.Address)
	return nil
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name))
}

func noVariables(string) string { return "" }
