// Package hmm answers the three problems of a hidden Markov model.
//
//   - How likely is a sequence? [Model.Score], or [Model.Feed] for one that comes in parts.
//   - Which states produced it? [Model.Viterbi] and [Model.Posterior].
//   - Which model explains the data? Package fit, which repeats [Model.Expect] and [Model.Maximize].
//
// For rows that arrive one at a time there are a [Filter], which also forecasts, a [Smoother] and a [Decoder].
//
// [Model.Tables] has every quantity of the textbooks. [Model.BestPaths], [Model.DrawPaths] and
// [Model.PosteriorPaths] give other paths than the best, and [Model.ScorePaths] scores any.
//
// A [Model] is a [Chain] and one or more emissions, such as those of package emit. A chain may have
// covariates ([Logit]), a longer memory ([SecondOrder]), explicit durations ([SemiMarkov]), end states
// ([Ending]) or weights from a function ([Varying]). [Data] is named columns with any number of
// sequences. Logs are natural, positions count from 0, and a missing value contributes a factor of 1.
//
// There is no numerical mode to choose: results are right at any length and scale, and have the
// same bits for any number of threads.
package hmm
