// The tests of `upgrade`, again with the newest Helms.
import { useNewestHelms } from '../../support/built-programs.js';

useNewestHelms();

jest.requireActual('../../cluster/upgrade.test.js');
