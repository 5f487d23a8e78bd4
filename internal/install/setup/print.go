package setup

import (
	"fmt"
	"maps"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// printedSuffix marks a secret that a printed entry names.
const printedSuffix = ".printed"

// Print returns a file's worth of text with only our entry, to be pasted.
func (s *Setup) Print(client clients.Client) ([]byte, error) {
	p, err := s.plan(client, nil)
	if err != nil {
		return nil, err
	}
	wrote, err := s.writeFiles(p)
	if err != nil {
		return nil, err
	}
	if !s.DryRun {
		for _, path := range wrote {
			s.Note("wrote %s", path)
		}
		// We cannot see where the entry goes, so its secrets must outlive uninstall.
		for _, path := range s.secretsOf(p.given) {
			if err := configfile.WritePrivate(path+printedSuffix, nil); err != nil {
				return nil, err
			}
		}
	}
	return snippet(client, s.fields(client, p))
}

// PrintHTTP is Print for a client that calls the node itself. Secrets are placeholders.
func PrintHTTP(settings *discovery.Settings) ([]byte, error) {
	if settings.Address.Socket != "" {
		return nil, fmt.Errorf("a client cannot call the socket %s itself; leave out --http", settings.Address.Socket)
	}
	headers := configfile.Object{{Name: "Authorization", Value: configfile.String("Bearer <token>")}}
	for _, name := range slices.Sorted(maps.Keys(settings.Header)) {
		headers = append(headers, configfile.Field{Name: name, Value: configfile.String("<value>")})
	}
	return snippet(clients.Other(), configfile.Object{
		{Name: "url", Value: configfile.String(settings.Address.String() + "/mcp")},
		{Name: "headers", Value: headers},
	})
}

func snippet(client clients.Client, entry configfile.Object) ([]byte, error) {
	doc, err := configfile.Parse(nil, client.Syntax)
	if err != nil {
		return nil, err
	}
	_, err = doc.Set(entry, client.Key, EntryName)
	return doc.Bytes(), err
}
