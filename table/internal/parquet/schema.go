package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

const (
	maxSchemaDepth = 1000
	nodeBytes      = 256 // with its heading
)

// A node is a field of the schema: a leaf, which has values, or a group of fields.
type node struct {
	*format.SchemaElement
	children []*node

	definition, repetition int32 // the levels at which the field is there, and at which it repeats
	first, end             int   // its leaves, among all those of the file
}

// A schemaParser makes a tree of the fields, which a file lists depth first.
type schemaParser struct {
	rest   []format.SchemaElement
	leaves int
}

func parseSchema(elements []format.SchemaElement, memory *budget) *node {
	memory.spend(int64(len(elements)) * nodeBytes)
	p := schemaParser{rest: elements}
	root := p.parse(&node{}, 0)
	expect(len(p.rest) == 0, "its schema has stray fields")
	return root
}

func (p *schemaParser) parse(parent *node, depth int) *node {
	expect(len(p.rest) > 0, "its schema lacks fields")
	expect(depth <= maxSchemaDepth, "its schema is nested too deeply")
	n := &node{SchemaElement: &p.rest[0], definition: parent.definition, repetition: parent.repetition, first: p.leaves}
	p.rest = p.rest[1:]
	if depth > 0 && n.RepetitionType.V != format.Required {
		n.definition++
		if n.isRepeated() {
			n.repetition++
		}
	}
	if depth > 0 && n.isLeaf() {
		p.leaves++
	}
	for range n.NumChildren.V {
		n.children = append(n.children, p.parse(n, depth+1))
	}
	n.end = p.leaves
	return n
}

func (n *node) isLeaf() bool     { return n.Type.Valid && n.NumChildren.V <= 0 }
func (n *node) isRepeated() bool { return n.RepetitionType.V == format.Repeated }
func (n *node) isFlat() bool     { return n.isLeaf() && !n.isRepeated() }

// wrapsRepeated reports whether the node has the shape that lists and maps share.
func (n *node) wrapsRepeated() bool { return len(n.children) == 1 && n.children[0].isRepeated() }

func (n *node) isList() bool {
	_, list := n.LogicalType.Value.(*format.ListType)
	return n.wrapsRepeated() && (list || n.ConvertedType.V == deprecated.List)
}

func (n *node) isMap() bool {
	_, isMap := n.LogicalType.Value.(*format.MapType)
	return n.wrapsRepeated() && (isMap || n.ConvertedType.V == deprecated.Map || n.ConvertedType.V == deprecated.MapKeyValue)
}

// hasMiddleLevel reports whether a list's repeated field only wraps the item. In older files it is the item.
func (n *node) hasMiddleLevel() bool {
	middle := n.children[0]
	return len(middle.children) == 1 && !middle.wrapsRepeated() && middle.Name != "array" && middle.Name != n.Name+"_tuple"
}
