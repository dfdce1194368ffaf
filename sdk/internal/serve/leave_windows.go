package serve

import "os"

func leave() { os.Exit(0) }
