package main

import (
	"encoding/base64"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["decode"] = decodeFile }

// decode BASE64 FILE writes a file that a script's archive cannot hold.
func decodeFile(ts *testscript.TestScript, _ bool, args []string) {
	data, err := base64.StdEncoding.DecodeString(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o666))
}
