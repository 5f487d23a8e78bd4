// Package clients is the one table of MCP clients: where and how each lists its servers.
package clients

import (
	"cmp"
	"slices"
	"strings"

	"clarkcant/internal/install/configfile"
)

// Client is one program that can start the bridge.
type Client struct {
	// Name is what the user types, and Title what the makers call it.
	Name, Title string

	Syntax configfile.Syntax
	// RejectsMark marks a client that cannot read a file with a byte-order mark.
	RejectsMark bool
	// Key is the top-level key that holds the servers.
	Key string
	// NewerKey, if set, is a key inside Key where newer versions keep their servers. An entry there wins.
	NewerKey string
	// FoldersKey, if set, holds each folder's own servers inside the user's file.
	FoldersKey string
	Shape      Shape
	// Placeholders are the ways, besides "${", in which a value refers to something else.
	Placeholders []string

	// Lists are the client's settings that say which servers may start.
	Lists []List

	user place
	// project is the file of a project, relative to its folder, if there is one.
	project string

	// Next is what makes the client start the server.
	Next string
}

// Shape is how a client's entry differs from one of command, args and env.
type Shape struct {
	// Type is the entry's "type", if the client wants one.
	Type string
	// CommandKey and EnvKey are other names for command and env.
	CommandKey, EnvKey string
	// OneList puts the command and its arguments together, under command.
	OneList bool
	// EnvFile marks a client that reads further variables from an entry's envFile.
	EnvFile bool
	// Named entries hold their own name. Listed ones are items of a list, and have no key.
	Named, Listed bool
	// Defaults are written unless the entry has a value of its own.
	Defaults configfile.Object
	// Timeout is empty unless a trial or the client's source shows that it obeys one.
	Timeout Timeout
}

// Command returns the key of an entry's program.
func (s Shape) Command() string { return cmp.Or(s.CommandKey, "command") }

// Env returns the key of an entry's variables.
func (s Shape) Env() string { return cmp.Or(s.EnvKey, "env") }

// All returns every client, in the order in which they are shown.
func All() []Client { return table }

// Editable returns the clients whose files install changes.
func Editable() []Client { return slices.DeleteFunc(slices.Clone(table), Client.PrintOnly) }

// PrintOnly reports whether the client's entry has to be pasted by hand.
func (c Client) PrintOnly() bool { return c.Syntax == configfile.YAML }

// Other stands for a client that is not in the table, with the commonest format.
func Other() Client { return Client{Syntax: configfile.StrictJSON, Key: "mcpServers"} }

// Names returns what the user types for each of list.
func Names(list []Client) []string {
	names := make([]string, len(list))
	for i, client := range list {
		names[i] = client.Name
	}
	return names
}

// Find returns the client that the user calls name, or by its title.
func Find(name string) (Client, bool) {
	for _, client := range table {
		if letters(name) == letters(client.Name) || letters(name) == letters(client.Title) {
			return client, true
		}
	}
	return Client{}, false
}

func letters(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

// Expands reports whether the client may replace part of value with something else.
func (c Client) Expands(value string) bool {
	return strings.Contains(value, "${") || slices.ContainsFunc(c.Placeholders, func(start string) bool { return strings.Contains(value, start) })
}
