package modelfile_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/trellis-go/hmm/modelfile"
)

func Example() {
	file, err := modelfile.Read(strings.NewReader(`{
		"states": ["晴", "雨"], "start": "stationary", "transitions": [[0.9, 0.1], [0.4, 0.6]],
		"emissions": [{"family": "poisson", "column": "umbrellas", "rate": [0.5, 12]}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := modelfile.Write(os.Stdout, file); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	//   "format": 1,
	//   "states": ["晴", "雨"],
	//   "start": "stationary",
	//   "transitions": [
	//     [0.9, 0.1],
	//     [0.4, 0.6]
	//   ],
	//   "emissions": [
	//     {
	//       "family": "poisson",
	//       "column": "umbrellas",
	//       "rate": [0.5, 12]
	//     }
	//   ]
	// }
}

func ExampleError() {
	_, err := modelfile.Read(strings.NewReader(`{"start": [0.5, null]}`))
	fmt.Println(err)
	// Output: line 1, column 17: start[1]: want a number, found null
}
