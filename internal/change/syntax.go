package change

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"strings"

	"golang.org/x/mod/module"
)

// fingerprint returns the tokens of a range in a form that ignores comments, formatting and import aliases.
func (f file) fingerprint(from, to token.Pos) string {
	text := f.text[f.positions.Offset(from):f.positions.Offset(to)]
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, scanner.ScanComments)
	var words []string
	// separator is held back, since one before a closing bracket is optional.
	separator := ""
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		switch last := len(words) - 1; {
		case kind == token.COMMENT && (!strings.HasPrefix(literal, "//go:") || strings.HasPrefix(literal, "//go:generate")):
			continue
		case kind == token.SEMICOLON || kind == token.COMMA:
			separator = kind.String()
			continue
		case kind == token.PERIOD && last >= 0 && f.imports[words[last]] != "" && (last == 0 || words[last-1] != "."):
			words[last] = f.imports[words[last]]
		case separator != "" && last >= 0 && kind != token.RBRACE && kind != token.RPAREN && kind != token.RBRACK:
			words = append(words, separator)
		}
		if literal == "" {
			literal = kind.String()
		}
		words, separator = append(words, literal), ""
	}
	return strings.Join(words, " ")
}

// packageName is the name that an import path suggests.
func packageName(importPath string) string {
	withoutVersion, _, _ := module.SplitPathVersion(importPath)
	return path.Base(withoutVersion)
}

// nameOf is a function's name within its package, as profiles have it.
func nameOf(f *ast.FuncDecl) string {
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return f.Name.Name
	}
	receiver := types.ExprString(f.Recv.List[0].Type)
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + f.Name.Name
}

// signatureOf lists the types that a function takes and returns.
func signatureOf(f *ast.FuncDecl) (signature string) {
	for _, fields := range []*ast.FieldList{f.Type.Params, f.Type.Results} {
		if fields.NumFields() > 0 {
			for _, field := range fields.List {
				signature += strings.Repeat(types.ExprString(field.Type)+",", max(len(field.Names), 1))
			}
		}
		signature += ";"
	}
	return signature
}

func firstName(spec ast.Spec) string {
	if values, ok := spec.(*ast.ValueSpec); ok {
		return values.Names[0].Name
	}
	return spec.(*ast.TypeSpec).Name.Name
}
