package setup

import (
	"cmp"
	"strings"

	"clarkcant/discovery"
)

// search looks for one entry's connection, and for the place to keep it. All that it tries has one address.
type search struct {
	*Setup
	at      Location
	request request
	// env is what the entry will run in.
	env     discovery.Environment
	address string

	// present is the entry's own connection, or nil if it has none for this address.
	// before is what that resolves to, or nil if that cannot be told.
	present *trial
	before  *discovery.Settings
	// given is what the run's flags and variables say about the connection.
	given discovery.Values
	// exportedDataDir is kept apart from that, because it replaces no token.
	exportedDataDir string
	// places are config.toml and the nodes that have this address, the most fitting first.
	places []place
}

// trial is a connection as flags, and the environment in which they are read.
type trial struct {
	flags discovery.Values
	env   discovery.Environment
}

func (t trial) with(flags discovery.Values) trial { return trial{t.flags.With(flags), t.env} }

func (s *Setup) newSearch(at Location, old *Entry, r request, env discovery.Environment) (*search, error) {
	search := &search{Setup: s, at: at, request: r, env: env, address: r.address}
	if old != nil && !old.connectionless {
		if err := search.startFrom(old); err != nil {
			return nil, err
		}
	}
	search.takeGiven()
	if search.present != nil {
		own := old.given.Only(discovery.OfNode)
		if err := checkLiteral(stillThere(own, own.With(search.given)), at.Client); err != nil {
			return nil, err
		}
	}
	search.dropBrokenPresent()
	search.places = placesAt(search.address, search.nodesToConsider(old), env)
	return search, nil
}

// startFrom settles the address, and keeps the entry's connection if that is for it.
func (s *search) startFrom(old *Entry) error {
	env, err := old.environment(s.Env)
	if err != nil {
		return err
	}
	present, err := old.address(env)
	if err != nil && !s.request.movesEntry() {
		return err
	}
	s.address, err = s.request.addressFor(present)
	if err != nil {
		return err
	}
	if s.address == present {
		s.present = &trial{old.flags.Only(discovery.OfNode), env}
		s.before, _ = old.Settings(s.Env)
	}
	return nil
}

// dropBrokenPresent lets a run that names the node start afresh if the entry's own settings cannot
// be read, as when a file that they name has gone.
func (s *search) dropBrokenPresent() {
	if s.present == nil || !s.request.typesNode() {
		return
	}
	if _, err := s.resolve(s.present.with(s.given)); err != nil {
		s.present = nil
	}
}

// takeGiven joins the flags and, if they are meant for this address, the variables.
func (s *search) takeGiven() {
	r := s.request
	variables := discovery.Values{}
	switch {
	case s.keepsAwayFromVariables():
		s.Note("%s keeps its own node and token, not those of this shell's variables\nTo move it, run install with --url %s", s.at.Client.Title, r.address)
	case r.variablesAddress == s.address:
		variables = r.variables.Only(isCredentialOrRoute)
	case r.variables[discovery.KeyToken] != nil && r.flags[discovery.KeyTokenFile] == nil:
		s.Note("CLARKCANT_TOKEN was left out, because it goes with the other node in CLARKCANT_URL\nIf it is this node's, unset CLARKCANT_URL")
	}
	s.exportedDataDir = variables.Get(discovery.KeyDataDir)
	delete(variables, discovery.KeyDataDir)
	s.given = variables.With(r.flags.Only(isCredentialOrRoute))
}

// keepsAwayFromVariables reports whether the entry stays with its node while the variables describe another, or a sandbox.
func (s *search) keepsAwayFromVariables() bool {
	r := s.request
	if s.present == nil || r.movesEntry() || !hasConnection(r.variables) {
		return false
	}
	return r.address != s.address || isSandbox(s.Shell)
}

// resolve reads a trial as the bridge would.
func (s *search) resolve(t trial) (*discovery.Settings, error) {
	env := t.env
	env.Getenv = func(name string) string {
		if name == discovery.VariableName(discovery.KeyDataDir) {
			return cmp.Or(s.exportedDataDir, t.env.Getenv(name))
		}
		return t.env.Getenv(name)
	}
	settings, err := resolve(t.flags, env)
	if err != nil {
		return nil, err
	}
	if settings.Address.String() != s.address {
		return nil, errNodeMoved
	}
	// Every value was taken as a flag, but an error must say where the token came from.
	if token := settings.Token; token.Origin == "--"+discovery.KeyToken {
		token.Origin = s.originOf(token.Value())
	}
	return settings, nil
}

func (s *search) originOf(token string) string {
	if token == s.Shell.Token.Value() {
		return s.Shell.Token.Origin
	}
	return "the entry"
}

// fresh is the connection that this run's settings and config.toml give, with nothing of the entry's.
func (s *search) fresh() trial {
	env := s.env
	env.Getenv = func(name string) string {
		if isOurVariable(name) { // from an envFile, and for the node that it describes
			return ""
		}
		return s.env.Getenv(name)
	}
	return trial{discovery.Values{discovery.KeyURL: {s.address}}, env}
}

// withShellNetwork adds the proxy and the authorities that the shell's usual variables name, unless t has its own.
func (s *search) withShellNetwork(t trial) trial {
	own := t.env.Getenv
	t.env.Getenv = func(name string) string {
		if isOurVariable(name) {
			return own(name)
		}
		return cmp.Or(own(name), s.Env.Getenv(name))
	}
	return t
}

func isOurVariable(name string) bool { return strings.HasPrefix(name, discovery.VariablePrefix) }
