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
