var e=e=>e.normalize(`NFKD`).replace(/[\u0300-\u036f]/g,``).toLowerCase();function t(t){let n=e(t).split(/\s+/);return(...t)=>{let r=e(t.join(`
`));return n.every(e=>r.includes(e))}}export{t};