package setup

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// findStoredNode serves an entry that has no token for its address, if a node that works is stored for that address.
func (s *Setup) findStoredNode(p *plan) error {
	if p.settings.Node != "" || (tokenOf(p.settings) != "" && !usesDefaultToken(p.settings)) {
		return nil
	}
	for _, name := range s.Env.NodeNames() {
		values := p.values.Without(func(key string) bool { return key == discovery.KeyURL }).With(discovery.Values{discovery.KeyNode: {s.Env.NodeArgument(name)}})
		stored, err := values.Resolve(p.env)
		if err != nil || stored.Address.String() != p.settings.Address.String() {
			continue
		}
		if rpc.IsFault(s.Probe(p.settings), rpc.BadToken) && s.Probe(stored) == nil {
			s.Note("the node accepts the token that is stored as %s", name)
			p.values = values
			return s.resolve(p)
		}
	}
	return s.interruption()
}

// dropIdentityCopy leaves out a token that is only a copy of this machine's, which would not follow a new identity.
func (s *Setup) dropIdentityCopy(p *plan) error {
	if p.values[discovery.KeyToken] == nil && !s.isOldSecret(p.values.Get(discovery.KeyTokenFile)) {
		return nil
	}
	without := p.values.Without(discovery.IsToken)
	if plain, err := without.Resolve(p.env); err == nil && plain.Token.FromIdentity() && tokenOf(plain) == tokenOf(p.settings) {
		p.values, p.settings = without, plain
	}
	return nil
}

// moveSecrets takes the secrets out of the entry's arguments and into a named node. Entries that connect in
// the same way share a node, and any other gets a new one, so that no client's install changes another's connection.
func (s *Setup) moveSecrets(p *plan) (err error) {
	if p.values, err = p.values.WithFilesRead(s.isOldSecret); err != nil {
		return plainly(err)
	}
	isSecret := func(name string) bool {
		return name == discovery.KeyToken || name == discovery.KeyHeader || name == discovery.KeyProxy && strings.Contains(p.values.Get(name), "@")
	}
	secrets := p.values.Only(isSecret)
	if len(secrets) == 0 {
		return nil
	}
	if secrets[discovery.KeyToken] != nil {
		delete(p.values, discovery.KeyDataDir) // beside --node, it would beat the node's token
	}

	name, connection := p.values.Get(discovery.KeyNode), p.settings.From(discovery.File).Only(discovery.OfNode).With(secrets)
	switch {
	case name != "" && s.canShare(p, name, connection):
	case s.Shell.Node == "":
		connection = takeConnection(p)
		name = s.Env.NodeArgument(s.Env.NameFor(p.settings.Address, func(name string) bool { return s.canShare(p, s.Env.NodeArgument(name), connection) }))
	case secrets[discovery.KeyToken] == nil && secrets[discovery.KeyHeader] == nil:
		s.Note("a proxy's password cannot go into an entry, so the node %s gets that proxy, for every command that uses it", s.Shell.Node)
	default:
		return problem.Newf("the node %s keeps its own token and headers", s.Shell.Node).Fixf("Change those with `clarkcant node add`, and install with --node alone")
	}
	p.values = p.values.Without(isSecret).With(discovery.Values{discovery.KeyNode: {name}})
	node, err := p.env.PrepareNode(name, connection, false)
	if err == nil && !node.Values.Equal(node.Stored) {
		p.node = node
	}
	return err
}

// takeConnection takes the node's settings out of the entry's arguments. A named node reads neither
// config.toml nor an envFile, so what counted there is returned with them.
func takeConnection(p *plan) discovery.Values {
	connection := p.settings.From(discovery.File).With(p.settings.From(discovery.Variable)).With(p.values).Only(discovery.OfNode)
	connection[discovery.KeyURL] = []string{p.settings.Address.String()}
	p.values = p.values.Without(discovery.OfNode)

	// The user's own token file or data folder stays an argument, so that the entry follows it.
	if token := p.settings.Token; token.FromIdentity() {
		p.values[discovery.KeyDataDir] = []string{filepath.Dir(token.File)}
		delete(connection, discovery.KeyToken)
	} else if connection[discovery.KeyToken] == nil && token.File != "" {
		p.values[discovery.KeyTokenFile] = []string{token.File}
	}
	for _, key := range []string{discovery.KeyNode, discovery.KeyTokenFile, discovery.KeyDataDir} {
		delete(connection, key)
	}
	return connection
}

// canShare reports whether the named node holds connection already, or needs only a new token because its own does not work.
func (s *Setup) canShare(p *plan, name string, connection discovery.Values) bool {
	node, err := discovery.Values{discovery.KeyNode: {name}}.Resolve(p.env)
	if err != nil {
		return false
	}
	switch stored := node.From(discovery.File).Only(discovery.OfNode); {
	case !stored.Without(discovery.IsToken).Equal(connection.Without(discovery.IsToken)):
		return false
	case connection[discovery.KeyToken] == nil || connection.Equal(stored):
		return true
	case isSandbox(p.settings) && !isSandbox(node): // it may have borrowed the port of a node that is off
		return false
	}
	return s.Probe(node) != nil
}

// checkCredentials lets a credential be stored only if the node accepts it or is off, and
// lets it replace another only if the node accepts it.
func (s *Setup) checkCredentials(p *plan) error {
	token := p.settings.Token
	// The node may not have written its identity yet.
	if _, err := token.Get(""); err != nil && !token.FromIdentity() {
		return problem.Wrapf(err, "there is no token for %s: ", p.settings.Address).Fixf("Pass --token-file; `clarkcant doctor` checks your settings")
	}
	replaces := p.node != nil && p.node.Stored != nil || losesCredential(p.before, p.settings)
	if p.node == nil && !replaces {
		return nil
	}
	// The plan took every value as a flag, but an error must say where the user gave the token.
	if tokenOf(p.settings) == tokenOf(s.Shell) {
		token.Origin = s.Shell.Token.Origin
	} else if token.Origin == "--"+discovery.KeyToken {
		token.Origin = "the entry"
	}
	switch err := s.Probe(p.settings); {
	case NodeIsOff(err) && replaces:
		return problem.Wrapf(err, "what is stored for this node is replaced only by settings that it accepts: ").
			Fixf("Start the node, or check the way to it, and run this again")
	case NodeIsOff(err):
		return s.interruption()
	default:
		return err
	}
}

// losesCredential reports whether after lacks a token, header or client certificate that before had for the same node.
func losesCredential(before, after *discovery.Settings) bool {
	if before == nil || before.Address.String() != after.Address.String() || tokenOf(before) == "" {
		return false
	}
	for name, values := range before.Header {
		if !slices.Equal(after.Header[name], values) {
			return true
		}
	}
	certificate := before.Get(discovery.KeyCertFile).Value()
	return tokenOf(before) != tokenOf(after) || certificate != "" && certificate != after.Get(discovery.KeyCertFile).Value()
}

// store writes what the entry needs outside its own file, and returns the paths.
func (s *Setup) store(p *plan) (wrote []string, err error) {
	if p.node != nil {
		if !s.DryRun {
			if err := p.node.Save(); err != nil {
				return nil, problem.Wrapf(explain(err), "%s cannot be written: ", p.node.Path)
			}
		}
		wrote = append(wrote, p.node.Path)
	}
	if p.dataDir != "" {
		if err := s.saveDataDir(p.dataDir); err != nil {
			s.Note("%s was left alone: %v\nFor the shell, set data-dir there by hand", s.Env.ConfigFile(), err)
		} else {
			wrote = append(wrote, s.Env.ConfigFile())
		}
	}
	return wrote, nil
}

// isOldSecret recognises the token, header and proxy files that earlier releases made for entries.
func (s *Setup) isOldSecret(path string) bool { return filepath.Dir(path) == s.oldSecretsDir() }

func (s *Setup) oldSecretsDir() string { return filepath.Join(s.stateDir(), "nodes") }

// noteSecretsLeft says where the secrets are that old used, now that it has gone or uses another node.
// They stay because other entries may use them, wherever those are.
func (s *Setup) noteSecretsLeft(old *Entry, nodeNow string) {
	if slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(old.given))...), s.isOldSecret) {
		s.Note("the entry no longer reads the secrets in %s\nDelete that folder once your other entries are upgraded or removed", s.oldSecretsDir())
	}
	if node := old.Node(); node != nodeNow && slices.Contains(s.Env.NodeNames(), node) && !s.anyEntryUses(node) {
		s.Note("the entry no longer uses the node %s, which keeps its token and headers\nIf nothing else needs it, run: clarkcant node remove %[1]s", node)
	}
}

// anyEntryUses looks in the clients' own files and this folder's. It cannot see other projects or pasted entries.
func (s *Setup) anyEntryUses(node string) bool {
	return slices.ContainsFunc(slices.Concat(Found(s.Machine, s.Dir, false), Found(s.Machine, s.Dir, true)), func(t Target) bool {
		contents, _ := t.Read()
		return slices.ContainsFunc(contents.Entries, func(entry *Entry) bool { return entry.Node() == node })
	})
}
