// test/unit and test/frozen stay quick, and need no build, because they start no process.
if (
  /[\\/]test[\\/](unit|frozen)[\\/]/.test(expect.getState().testPath.slice(__dirname.length - '/test/support'.length))
) {
  jest.doMock('node:child_process', () => {
    const refuse = () => {
      throw new Error('a unit test may start no process: move this case to test/tools');
    };
    return Object.fromEntries(Object.keys(jest.requireActual('node:child_process')).map((name) => [name, refuse]));
  });
}
