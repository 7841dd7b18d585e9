CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, amount REAL);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO orders SELECT n, 'customer ' || (n * n % 211), n * 37 % 1000 / 10.0 FROM numbers;
CREATE INDEX by_customer ON orders(customer);
SELECT customer, count(*), sum(amount) FROM orders GROUP BY customer ORDER BY 3 DESC, 1 LIMIT 5;
DELETE FROM orders WHERE amount < 20;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.amount = b.amount;
