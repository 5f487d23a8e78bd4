// Command clarkcant joins MCP clients and shells to a ClarkCant node.
package main

import (
	"os"

	"clarkcant/cmd"
)

func main() { os.Exit(cmd.Main()) }
