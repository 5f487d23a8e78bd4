//go:build !windows

package cmd

import "os"

func acceptsEscapes(*os.File) bool { return true }
