package setup

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
)

// nameFile puts a file of credentials into the entry together with the address, so
// that no inherited variable can send them elsewhere.
func (p *plan) nameFile(setting, path string) {
	p.given[setting] = []string{path}
	if p.settings.Node == "" {
		p.given[discovery.KeyURL] = []string{p.settings.Address.String()}
	}
}

func (s *Setup) planToken(p *plan) error {
	own := p.given[discovery.KeyToken] != nil || p.given[discovery.KeyTokenFile] != nil
	p.given.drop(tokenSettings)
	if p.settings.Token.FromIdentity() {
		return nil // the node may not have written it yet
	}
	address := p.settings.Address
	token, err := p.settings.Token.Get("")
	switch {
	case err != nil:
		return fmt.Errorf("there is no token for %s: %w\nPass --token-file", address, err)
	case !own:
		return nil
	case p.settings.Token.File != "":
		p.nameFile(discovery.KeyTokenFile, p.settings.Token.File)
		return nil
	}
	file, err := configfile.Read(s.secretFile(address, tokenKind))
	if err != nil {
		return err
	}
	if stored := strings.TrimSpace(string(file.Data)); p.kept[discovery.KeyToken] != nil && stored != "" && stored != token && s.inUse(file.Path) {
		return fmt.Errorf("its token differs from the one that other entries use for %s\nPass --token with the right one, or --token-file %s", address, file.Path)
	}
	p.write(file, []byte(token+"\n"))
	p.nameFile(discovery.KeyTokenFile, file.Path)
	return nil
}

func (s *Setup) planHeaders(p *plan) error {
	lines, ownFile := p.given[discovery.KeyHeader], p.given[discovery.KeyHeaderFile]
	p.given.drop([]string{discovery.KeyHeader, discovery.KeyHeaderFile})
	switch {
	case len(p.settings.Header) == 0 || lines == nil && ownFile == nil:
		return nil
	case lines == nil:
		p.nameFile(discovery.KeyHeaderFile, ownFile[0])
		return nil
	}
	file, err := configfile.Read(s.secretFile(p.settings.Address, headersKind))
	if err != nil {
		return err
	}
	// Other entries for this node share the file, so their headers stay in it.
	header := http.Header{}
	if file.Exists() && s.inUse(file.Path) {
		stored, err := given{discovery.KeyHeaderFile: {file.Path}}.resolve(only(nil))
		if err != nil {
			return err
		}
		header = stored.Header
	}
	for _, line := range p.kept[discovery.KeyHeader] {
		if name := headerName(line); header[name] != nil && !slices.Equal(header[name], p.settings.Header[name]) {
			return fmt.Errorf("its header %s differs from the one in %s, which other entries use\nPass --header with the right one", name, file.Path)
		}
	}
	maps.Copy(header, p.settings.Header)
	var text strings.Builder
	_ = header.Write(&text)
	p.write(file, []byte(strings.ReplaceAll(text.String(), "\r\n", "\n")))
	p.nameFile(discovery.KeyHeaderFile, file.Path)
	return nil
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name))
}

// planProxy moves a proxy's address into a file of ours if it has a user or a password.
func (s *Setup) planProxy(p *plan) error {
	proxy := p.settings.ProxyURL
	switch shell := s.Shell.ProxyURL; {
	case shell != nil && slices.Contains(p.given[discovery.KeyProxyFile], s.proxyFile(shell)):
		proxy = shell // its password may be newer
	case p.given[discovery.KeyProxy] == nil:
		return nil
	case p.settings.Address.Local: // which never uses one
		delete(p.given, discovery.KeyProxy)
		return nil
	case proxy == nil || proxy.User == nil:
		return nil
	}
	file, err := configfile.Read(s.proxyFile(proxy))
	if err != nil {
		return err
	}
	p.write(file, []byte(proxy.String()+"\n"))
	delete(p.given, discovery.KeyProxy)
	p.given[discovery.KeyProxyFile] = []string{file.Path}
	return nil
}

// proxyFile is one for each proxy and user, whatever the password.
func (s *Setup) proxyFile(proxy *url.URL) string {
	return filepath.Join(s.secretsDir(), fileName(proxy.Host, proxy.Redacted())+"."+proxyKind)
}
