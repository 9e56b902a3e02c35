import * as library from '../../src/index.js';
import { casesIn, FILES, namesFrom } from './corpus.js';

// A failure here means that users' machines would be replaced. Mend the code, and never the corpus.
describe.each(FILES)('%s', (file) => {
  test.each(casesIn(file).map((each) => [each.about, each]))('%j', (_, each) => {
    expect(namesFrom(library, each)).toEqual(each.gives);
  });
});
