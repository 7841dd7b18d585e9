include(../support/python_test.cmake)

add_python_test(processes.transparency test_transparency.py)
add_python_test(processes.stored-runs test_stored_runs.py)
add_python_test(processes.concurrency test_concurrency.py)
add_python_test(processes.endings test_endings.py)
add_python_test(processes.libraries test_libraries.py)
add_python_test(processes.declared-effects test_declared_effects.py)
add_python_test(processes.clause-reach test_clause_reach.py)
