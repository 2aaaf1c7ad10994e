package main

import (
	"fmt"
	"slices"
	"strings"
)

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

// printHeader starts a table whose labels are on the left and whose figures are on the right.
func printHeader(labels []string, figures ...string) {
	printRow(slices.Concat(labels, figures)...)
	printRow(append(slices.Repeat([]string{"---"}, len(labels)), slices.Repeat([]string{"--:"}, len(figures))...)...)
}

// A jobTable has a column for each of its jobs.
type jobTable []job

func (t jobTable) printHeader(labels ...string) {
	var titles []string
	for _, j := range t {
		titles = append(titles, j.title)
	}
	printHeader(labels, titles...)
}

// printRow measures a row's cells and prints it.
func (t jobTable) printRow(labels []string, measure func(job) (string, error)) error {
	cells := slices.Clone(labels)
	for _, j := range t {
		cell, err := measure(j)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", strings.Join(labels, ", "), j, err)
		}
		cells = append(cells, cell)
	}
	printRow(cells...)
	return nil
}

// print prints a whole table, with a row for each recipe.
func (t jobTable) print(recipes []recipe, measure func(recipe, *workload, job) (string, error)) error {
	t.printHeader(recipeHeadings...)
	for _, c := range recipes {
		w, err := c.draw()
		if err != nil {
			return err
		}
		if err := t.printRow(c.labels(), func(j job) (string, error) { return measure(c, w, j) }); err != nil {
			return err
		}
	}
	return nil
}

// figure gives a time to about three digits.
func figure(x float64) string {
	switch {
	case x < 10:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

// withRatio gives our time, and how many times as long another took.
func withRatio(ours, other float64) string {
	return fmt.Sprintf("%s (%.1fx)", figure(ours), other/ours)
}
