package main

import (
	"fmt"

	"clarkcant/internal/node/tools"
)

// restoreRunBit starts the binary named by $0. Claude Desktop is reported to
// unpack files without their run bit, so a shell puts it back and then gives
// way to the binary. The path is an argument, never a part of the script, and
// `command -p` finds chmod whatever PATH the app passes on.
const restoreRunBit = `test -x "$0" || command -p chmod u+x "$0"; exec "$0" "$@"`

// manifest is a bundle's manifest.json, version 0.3.
type manifest struct {
	ManifestVersion string        `json:"manifest_version"`
	Name            string        `json:"name"`
	DisplayName     string        `json:"display_name"`
	Version         string        `json:"version"`
	Description     string        `json:"description"`
	Author          author        `json:"author"`
	Server          server        `json:"server"`
	Tools           []tool        `json:"tools"`
	ToolsGenerated  bool          `json:"tools_generated"`
	Compatibility   compatibility `json:"compatibility"`
	UserConfig      userConfig    `json:"user_config"`
}

type author struct {
	Name string `json:"name"`
}

type server struct {
	Type       string `json:"type"`
	EntryPoint string `json:"entry_point"`
	Launch     launch `json:"mcp_config"`
}

type launch struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

type tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type compatibility struct {
	Platforms []string `json:"platforms"`
}

type userConfig struct {
	URL     field `json:"url"`
	Token   field `json:"token"`
	DataDir field `json:"data_dir"`
}

type field struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Sensitive   bool   `json:"sensitive,omitempty"`
	// Default is written even when empty: without one, a blank field reaches
	// the bridge as its own placeholder.
	Default string `json:"default"`
}

func newManifest(goos, version string) (manifest, error) {
	server, platform, err := serverFor(goos)
	if err != nil {
		return manifest{}, err
	}
	return manifest{
		ManifestVersion: "0.3",
		Name:            "clarkcant",
		DisplayName:     "ClarkCant",
		Version:         version,
		Description:     "Talk to Clark on your ClarkCant node.",
		Author:          author{Name: "The clarkcant project"},
		Server:          server,
		Tools:           listedTools(),
		ToolsGenerated:  true, // The node has the last word on the list.
		Compatibility:   compatibility{Platforms: []string{platform}},
		UserConfig: userConfig{
			URL: field{
				Type:        "string",
				Title:       "Node URL",
				Description: "Leave empty for a node on this computer at http://127.0.0.1:8765.",
			},
			Token: field{
				Type:        "string",
				Title:       "Token",
				Description: "Leave empty for a node on this computer: its token is read from its data folder.",
				Sensitive:   true,
			},
			DataDir: field{
				Type:        "directory",
				Title:       "Data folder",
				Description: "The folder with the node's identity.json. Leave empty for ~/.clarkcant. After guided setup it is .data in the node's checkout.",
			},
		},
	}, nil
}

// serverFor returns how a system starts the bridge, and the manifest's name for that system.
func serverFor(goos string) (s server, platform string, err error) {
	s.Type = "binary"
	s.Launch.Env = map[string]string{
		"CLARKCANT_URL":      "${user_config.url}",
		"CLARKCANT_TOKEN":    "${user_config.token}",
		"CLARKCANT_DATA_DIR": "${user_config.data_dir}",
	}
	switch goos {
	case "linux", "darwin":
		s.EntryPoint = "clarkcant"
		s.Launch.Command = "/bin/sh"
		s.Launch.Args = []string{"-c", restoreRunBit, "${__dirname}/" + s.EntryPoint, "mcp"}
		return s, goos, nil
	case "windows":
		s.EntryPoint = "clarkcant.exe"
		s.Launch.Command = "${__dirname}/" + s.EntryPoint
		s.Launch.Args = []string{"mcp"}
		return s, "win32", nil
	}
	return server{}, "", fmt.Errorf("no bundle for -os %q: use linux, darwin or windows", goos)
}

func listedTools() []tool {
	var listed []tool
	for _, t := range tools.All {
		listed = append(listed, tool{t.Name, t.Title})
	}
	return listed
}
