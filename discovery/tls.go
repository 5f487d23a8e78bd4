package discovery

import (
	"crypto/tls"
)

func (s *Settings) resolveTLS() (*tls.Config, error) {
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
		return nil, cert.Errorf("a client certificate needs its key\nSet %s too", KeyKeyFile)
	case cert.Value() == "":
		return nil, key.Errorf("a key needs its client certificate\nSet %s too", KeyCertFile)
	}
	certPEM, err := readFileOf(cert)
	if err != nil {
		return nil, err
	}
	keyPEM, err := readFileOf(key)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, cert.Errorf("%v\nGive a PEM certificate and, as %s, its unencrypted PEM key", err, KeyKeyFile)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func readFileOf(setting Setting) ([]byte, error) {
	text, err := readText(setting.Value())
	if err != nil {
		return nil, setting.Errorf("%v\nGive the path of a readable file", err)
	}
	return text, nil
}
