package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// target is the node to check.
type target struct{ url, token string }

// findTarget never falls back on the program's own settings, because the checks
// leave conversations that only a person can delete.
func findTarget(address, dataDir string, getenv func(string) string) (target, error) {
	address = strings.TrimRight(address, "/")
	if err := checkAddress(address); err != nil {
		return target{}, err
	}
	if dataDir != "" {
		token, err := readToken(filepath.Join(dataDir, "identity.json"))
		return target{address, token}, err
	}

	token := strings.TrimSpace(getenv("CLARKCANT_TOKEN"))
	tokenAddress := strings.TrimRight(getenv("CLARKCANT_URL"), "/")
	switch {
	case token == "":
		return target{}, errors.New("there is no token: give -data-dir, or set CLARKCANT_TOKEN")
	case tokenAddress != "" && tokenAddress != address:
		return target{}, errors.New("CLARKCANT_TOKEN belongs to CLARKCANT_URL, which is not -url: give -data-dir, or set both for this node")
	}
	return target{address, token}, nil
}

// checkAddress does not quote the address, which may hold a secret.
func checkAddress(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Host == "" || !strings.HasPrefix(parsed.Scheme, "http"):
		return errors.New("give the address of a scratch node, as in -url http://127.0.0.1:8799; docs/developers.md says how to start one")
	case parsed.User != nil || parsed.RawQuery != "":
		return errors.New("-url must have no password or query")
	case parsed.Scheme != "https" && !isLoopback(parsed.Hostname()):
		return errors.New("plain http would show the token to the network: use https, or an SSH tunnel to 127.0.0.1")
	}
	return nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host) // A name gives the zero address, which is not loopback.
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

func readToken(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%w: give the -data-dir that the node was started with", err)
	}
	var identity struct{ LocalToken string }
	if json.Unmarshal(data, &identity) != nil || identity.LocalToken == "" {
		return "", fmt.Errorf("%s has no localToken: give the -data-dir that the node was started with", path)
	}
	return identity.LocalToken, nil
}
