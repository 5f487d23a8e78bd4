package discovery

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// rootVariables names the usual variable behind each of these settings.
var rootVariables = map[string]string{KeySSLCertFile: "SSL_CERT_FILE", KeySSLCertDir: "SSL_CERT_DIR"}

func (s *Settings) usesTLS() bool {
	return s.Address.URL.Scheme == "https" || (s.ProxyURL != nil && s.ProxyURL.Scheme == "https")
}

func (s *Settings) resolveTLS(env Environment) (*tls.Config, error) {
	s.inheritRoots(env)
	roots, err := s.resolveRoots()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: roots}
	cert, key := s.Get(KeyCertFile), s.Get(KeyKeyFile)
	switch {
	case cert.Value() == "" && key.Value() == "":
		return config, nil
	case key.Value() == "":
		return nil, cert.Errorf("a client certificate needs its key").Fixf("Set %s too", KeyKeyFile)
	case cert.Value() == "":
		return nil, key.Errorf("a key needs its client certificate").Fixf("Set %s too", KeyCertFile)
	}
	certPEM, err := readFileOf(cert)
	if err != nil {
		return nil, err
	}
	keyPEM, err := readFileOf(key)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(certPEM), []byte(keyPEM))
	if err != nil {
		return nil, cert.Errorf("%v", err).Fixf("Give a PEM certificate and, as %s, its unencrypted PEM key", KeyKeyFile)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// inheritRoots takes SSL_CERT_FILE and SSL_CERT_DIR, where they matter.
func (s *Settings) inheritRoots(env Environment) {
	for name, variable := range rootVariables {
		if !s.usesTLS() || s.Get(name).Value() != "" {
			continue
		}
		var paths []string
		for _, path := range filepath.SplitList(unwrap(env.Getenv(variable))) {
			if path == "" || isPlaceholder(path) {
				continue
			}
			if full, err := filepath.Abs(path); err == nil {
				paths = append(paths, full)
			}
		}
		if paths != nil {
			s.inherit(name, variable, strings.Join(paths, string(filepath.ListSeparator)))
		}
	}
}

// resolveRoots returns the authorities to trust. Nil stands for the system's,
// which are then loaded only when a connection needs them.
func (s *Settings) resolveRoots() (*x509.CertPool, error) {
	ca, file, folders := s.Get(KeyCAFile), s.Get(KeySSLCertFile).Value(), s.Get(KeySSLCertDir).Value()
	// crypto/x509 would read this process's variables, even where they are not meant to count.
	processHasVariables := os.Getenv("SSL_CERT_FILE") != "" || os.Getenv("SSL_CERT_DIR") != ""
	differsFromSystem := file != "" || folders != "" || processHasVariables
	if needsOwnPool := differsFromSystem && s.usesTLS(); ca.Value() == "" && !needsOwnPool {
		return nil, nil
	}
	// As in OpenSSL, the two together replace the system's authorities, and what cannot be read is skipped.
	roots := x509.NewCertPool()
	if file == "" || folders == "" {
		roots = systemRoots().Clone()
	}
	paths := []string{file}
	for _, folder := range filepath.SplitList(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	for _, path := range paths {
		pem, _ := readText(path)
		roots.AppendCertsFromPEM([]byte(pem))
	}

	if ca.Value() == "" {
		return roots, nil
	}
	pem, err := readFileOf(ca)
	if err == nil && !roots.AppendCertsFromPEM([]byte(pem)) {
		err = ca.Errorf("%s holds no certificate", ca.Value()).Fixf("Give a PEM file with a BEGIN CERTIFICATE block")
	}
	return roots, err
}

// systemRoots hides this process's variables from crypto/x509, which would read
// them. A client's entry would otherwise pass a test that only the shell passes.
var systemRoots = sync.OnceValue(func() *x509.CertPool {
	for _, variable := range rootVariables {
		if value := os.Getenv(variable); value != "" {
			os.Unsetenv(variable)
			defer os.Setenv(variable, value)
		}
	}
	if roots, err := x509.SystemCertPool(); err == nil {
		return roots
	}
	return x509.NewCertPool()
})
