package xlsx

import (
	"encoding/xml"
	"io"
	"iter"
)

// A parser walks through a part that is too long to unmarshal. After an error it finds nothing more.
type parser struct {
	content io.Reader
	decoder *xml.Decoder
	depth   int
	err     error
}

type element xml.StartElement

func (e element) is(name string) bool { return e.Name.Local == name }

func (e element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// parse returns a parser that is inside a part's outermost element.
func (a *archive) parse(name string) (*parser, error) {
	content, err := a.open(name)
	if err != nil {
		return nil, err
	}
	p := &parser{content: content, decoder: xml.NewDecoder(content)}
	p.child(0)
	return p, nil
}

// token returns the next token inside the open element at a depth, or nil if there is none.
func (p *parser) token(depth int) (token xml.Token) {
	if p.err != nil || p.depth < depth {
		return nil
	}
	token, p.err = p.decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	return token
}

// child enters the next child of the open element at a depth.
func (p *parser) child(depth int) (element, bool) {
	for token := p.token(depth); token != nil; token = p.token(depth) {
		if start, ok := token.(xml.StartElement); ok && p.depth == depth+1 {
			return element(start), true
		}
	}
	return element{}, false
}

// children enters each child of the current element in turn.
func (p *parser) children() iter.Seq[element] {
	return func(yield func(element) bool) {
		for depth := p.depth; ; {
			if e, ok := p.child(depth); !ok || !yield(e) {
				return
			}
		}
	}
}

// appendText appends the characters in the current element.
func (p *parser) appendText(text []byte) []byte {
	depth := p.depth
	for token := p.token(depth); token != nil; token = p.token(depth) {
		if characters, ok := token.(xml.CharData); ok {
			text = append(text, characters...)
		}
	}
	return text
}

// finish reads the rest of the part, and reports any fault in it.
func (p *parser) finish() error {
	for p.token(1) != nil {
	}
	if p.err == nil {
		p.err = drain(p.content)
	}
	return damaged(p.err)
}
