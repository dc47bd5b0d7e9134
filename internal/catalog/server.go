package catalog

import "slices"

// server is the suite that uses an engine as a long-running server does.
var server = inSuite(Server, slices.Concat(wholePrograms))
