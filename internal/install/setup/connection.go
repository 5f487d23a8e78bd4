package setup

import (
	"cmp"
	"errors"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

var errNodeMoved = errors.New("the node's address was changed meanwhile")

// chosen is the connection that an entry gets.
type chosen struct {
	*discovery.Settings
	// off is why the node could not be asked, or nil if it accepted the connection.
	off error
	// foundDataDir is set if the token's folder had to be looked for.
	foundDataDir string
}

// chooseConnection takes the connection that the entry has or the run asks for. If that does not
// work, it takes another for the same address that does. What the run gives is part of each.
func (s *search) chooseConnection() (*chosen, error) {
	wanted := s.wanted()
	first, err := s.resolve(wanted)
	if err != nil {
		return nil, err
	}
	if err := s.refuseSandbox(first); err != nil {
		return nil, err
	}
	failure := s.Probe(first)
	if failure == nil {
		return &chosen{Settings: first}, nil
	}

	for _, other := range s.alternatives(wanted, first) {
		err := s.Probe(other)
		if err == nil {
			return &chosen{Settings: other}, nil
		}
		if isRefusedToken(err) && !isRefusedToken(failure) {
			failure = err // which the node itself gave, so it says more
		}
	}
	if dir := s.Probe.AcceptedDataDir(first, s.Env, s.Dir); dir != "" {
		s.Note("the node accepts the token in %s", dir)
		found, err := s.resolve(wanted.with(discovery.Values{discovery.KeyDataDir: {dir}}))
		return &chosen{Settings: found, foundDataDir: dir}, err
	}
	s.noteUnreadableNodes()
	return &chosen{Settings: first, off: failure}, cmp.Or(s.interruption(), s.checkUntried(first, failure))
}

// noteUnreadableNodes names the damaged nodes, one of which may hold what the connection lacks.
func (s *search) noteUnreadableNodes() {
	for _, name := range s.Env.NodeNames() {
		if _, err := placeTrial(s.nodeArgument(name), s.env).flags.ResolveAddress(s.env); err != nil {
			s.Note("the node %s was not tried: %v", name, err)
		}
	}
}

// wanted returns the connection to try first.
func (s *search) wanted() trial {
	switch {
	case s.present != nil:
		return s.present.with(s.given)
	case s.request.node != "":
		return placeTrial(s.nodeArgument(s.request.node), s.env).with(s.given)
	}
	fresh := s.fresh().with(s.given)
	settings, err := s.resolve(fresh)
	if err != nil || s.isStored(settings) {
		return fresh
	}
	// A local port may be a tunnel's, so a token that is stored for it comes before this machine's.
	hasNoOwnToken := settings.Token.Value() == "" || usesDefaultToken(settings)
	if hasNoOwnToken && len(s.places) > 0 {
		return s.places[0].trial.with(s.given)
	}
	return s.withShellNetwork(fresh)
}

func (s *search) isStored(settings *discovery.Settings) bool {
	connection := settings.Connection()
	return slices.ContainsFunc(s.places, func(p place) bool { return p.settings.Holds(connection) })
}

// alternatives returns what to try when the wanted connection fails: the same with each token that
// is stored for its address, and then each stored connection. All are tried through the shell's proxy too.
func (s *search) alternatives(wanted trial, first *discovery.Settings) []*discovery.Settings {
	trials := []trial{wanted}
	for _, p := range s.places {
		if token := p.settings.Token.Value(); token != "" {
			trials = append(trials, wanted.with(discovery.Values{discovery.KeyToken: {token}}).with(s.given))
		}
	}
	for _, p := range s.places {
		trials = append(trials, p.trial.with(s.given))
	}
	if s.present == nil && s.request.node == "" {
		trials = append(trials, s.fresh().with(s.given))
	}

	distinct := []*discovery.Settings{first}
	for _, direct := range trials {
		for _, t := range []trial{direct, s.withShellNetwork(direct)} {
			settings, err := s.resolve(t)
			if err != nil || isSandbox(settings) != isSandbox(first) {
				continue
			}
			connection := settings.Connection()
			if !slices.ContainsFunc(distinct, func(earlier *discovery.Settings) bool { return earlier.Holds(connection) }) {
				distinct = append(distinct, settings)
			}
		}
	}
	return distinct[1:]
}

// checkUntried lets a connection that failed be used all the same if the node is merely off, and
// if the entry loses no credential by it.
func (s *search) checkUntried(settings *discovery.Settings, failure error) error {
	// A node that has never run has not written its identity yet.
	if _, err := settings.Token.Get(""); err != nil && !settings.Token.FromIdentity() {
		return problem.Wrapf(err, "there is no token for %s: ", settings.Address).Fixf("Pass --token-file; `clarkcant doctor` checks your settings")
	}
	if !NodeIsOff(failure) {
		return failure
	}
	loses := s.before != nil && losesCredential(s.before, settings)
	if loses || s.givesSecondToken(settings) {
		return problem.Wrapf(failure, "what is stored for this node is replaced only by settings that it accepts: ").
			Fixf("Start the node, or check the way to it, and run this again")
	}
	return nil
}

// givesSecondToken reports whether the run gives another token for a connection that is stored already.
func (s *search) givesSecondToken(settings *discovery.Settings) bool {
	if s.given[discovery.KeyToken] == nil || s.isStored(settings) {
		return false
	}
	connection := settings.Connection()
	return slices.ContainsFunc(s.places, func(p place) bool {
		return p.settings.Node != "" && p.settings.NeedsOnlyTokenOf(connection)
	})
}

// losesCredential reports whether after lacks a token, header or client certificate that before had.
func losesCredential(before, after *discovery.Settings) bool {
	if before.Token.Value() == "" {
		return false
	}
	if before.Token.Value() != after.Token.Value() {
		return true
	}
	for name, values := range before.Header {
		if !slices.Equal(after.Header[name], values) {
			return true
		}
	}
	certificate := before.Get(discovery.KeyCertFile).Value()
	return certificate != "" && certificate != after.Get(discovery.KeyCertFile).Value()
}

// refuseSandbox keeps a sandbox out of an entry unless a flag names it, or the entry has it already.
func (s *search) refuseSandbox(settings *discovery.Settings) error {
	hadSandbox := s.before != nil && isSandbox(s.before)
	if !isSandbox(settings) || s.request.typesNode() || hadSandbox {
		return nil
	}
	return problem.Newf("the node at %s is a sandbox, which is gone once it stops", settings.Address).
		Fixf("For your own node, take the sandbox out of your CLARKCANT_ variables or config.toml; for the sandbox, pass --url %s or --node with its name", settings.Address)
}

func isSandbox(settings *discovery.Settings) bool { return sandbox.IsToken(settings.Token.Value()) }

func isRefusedToken(err error) bool { return rpc.IsFault(err, rpc.BadToken) }
