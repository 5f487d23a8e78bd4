package discovery

import (
	"crypto/tls"
	"crypto/x509"
)

func (s *Settings) resolveTLS() (*tls.Config, error) {
	config := &tls.Config{}
	if ca := s.Get(KeyCAFile); ca.Value() != "" {
		pem, err := readFileOf(ca)
		if err != nil {
			return nil, err
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, ca.Errorf("%s holds no certificate; give a PEM file with a BEGIN CERTIFICATE block", ca.Value())
		}
	}

	cert, key := s.Get(KeyCertFile), s.Get(KeyKeyFile)
	switch {
	case cert.Value() == "" && key.Value() == "":
		return config, nil
	case key.Value() == "":
		return nil, cert.Errorf("a client certificate needs its key; set %s too", KeyKeyFile)
	case cert.Value() == "":
		return nil, key.Errorf("a key needs its client certificate; set %s too", KeyCertFile)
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
		return nil, cert.Errorf("%v; give a PEM certificate and, as %s, its unencrypted PEM key", err, KeyKeyFile)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func readFileOf(setting Setting) ([]byte, error) {
	text, err := readText(setting.Value())
	if err != nil {
		return nil, setting.Errorf("%v; give the path of a readable file", err)
	}
	return text, nil
}
