package setup

import (
	"maps"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/problem"
)

// Print returns a file's worth of text with only our entry, to be pasted.
func (s *Setup) Print(client clients.Client) ([]byte, error) {
	if err := s.refuseSudo(nil); err != nil {
		return nil, err
	}
	unlock, err := s.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()

	at := Target{Client: client}.at(s.Shell.Node)
	p, err := s.plan(at, nil, s.request())
	if err != nil {
		return nil, err
	}
	wrote, err := s.store(p)
	if err != nil {
		return nil, err
	}
	if len(wrote) > 0 && !s.DryRun {
		s.Note("wrote %s", strings.Join(wrote, " and "))
	}
	return snippet(at, withVariables(p.fields(at), client.Shape.Env(), p.variables))
}

// PrintHTTP is Print for a client that calls the node itself. Secrets are placeholders.
func PrintHTTP(settings *discovery.Settings) ([]byte, error) {
	if settings.Address.Socket != "" {
		return nil, problem.Newf("a client cannot call the socket %s itself", settings.Address.Socket).Fixf("Leave out --http")
	}
	headers := configfile.Object{{Name: "Authorization", Value: configfile.String("Bearer <token>")}}
	for _, name := range slices.Sorted(maps.Keys(settings.Header)) {
		headers = append(headers, configfile.Field{Name: name, Value: configfile.String("<value>")})
	}
	return snippet(Target{Client: clients.Other()}.at(settings.Node), configfile.Object{
		{Name: "url", Value: configfile.String(settings.Address.String() + "/mcp")},
		{Name: "headers", Value: headers},
	})
}

func snippet(at Location, entry configfile.Object) ([]byte, error) {
	if at.Client.Syntax == configfile.YAML {
		var servers configfile.Value = configfile.Object{{Name: at.Name, Value: entry}}
		if at.Client.Shape.Listed {
			servers = configfile.Items{entry}
		}
		return configfile.WriteYAML(configfile.Object{{Name: at.Client.Key, Value: servers}}), nil
	}
	doc, err := configfile.Parse(nil, at.Client.Syntax)
	if err != nil {
		return nil, err
	}
	_, err = doc.Set(entry, at.path()...)
	return doc.Bytes(), err
}
