// The tests that depend most on Helm's own behaviour, again with the newest Helms.
import { useNewestHelms } from '../../support/built-programs.js';

useNewestHelms();

jest.requireActual('../../tools/helm.test.js');
jest.requireActual('../../tools/embed.test.js');
jest.requireActual('../../release/plugin.test.js');
jest.requireActual('../../cluster/helm.test.js');
